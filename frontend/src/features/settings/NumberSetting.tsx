import { useState } from "react";
import { Field, TextInput } from "@/ui";
import { t } from "./strings";

interface Props {
  label: string;
  hint: string;
  unit: string;
  min: number;
  value: number;
  onChange: (value: number) => Promise<unknown>;
}

const max = 2 ** 31 - 1;

/** Saves at Enter or on leaving the field, so that no half-typed number takes effect. A bad one stays, and says why. */
export function NumberSetting({ label, hint, unit, min, value, onChange }: Props) {
  const [typed, setTyped] = useState<string>();
  const [refused, setRefused] = useState(false);
  const commit = async () => {
    if (typed === undefined) return;
    const number = /^\d+$/.test(typed.trim()) ? Number(typed) : Number.NaN;
    const valid = number >= min && number <= max;
    setRefused(!valid);
    if (!valid) return;
    if (number !== value) await onChange(number);
    setTyped((now) => (now === typed ? undefined : now));
  };
  return (
    <Field className="setting" label={label} hint={refused ? t("notSaved", { min, max, value }) : hint}>
      <div className="row dim">
        <TextInput
          inputMode="numeric"
          aria-invalid={refused}
          value={typed ?? String(value)}
          onChange={setTyped}
          onBlur={commit}
          onKeyDown={({ key }) => key === "Enter" && commit()}
        />
        <span className="unit">{unit}</span>
      </div>
    </Field>
  );
}
