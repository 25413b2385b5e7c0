import type { api } from "@/api";
import { visible } from "@/lib/text";
import { projectName } from "@/store/projects";
import { Field, Select, TextArea, TextInput } from "@/ui";
import { t } from "./strings";

interface Props {
  plan: api.InstallPlan;
  request: api.InstallRequest;
  onChange: (change: Partial<api.InstallRequest>) => void;
}

/** What the user chooses, and what the server's record asks for. */
export function InstallForm({ plan, request, onChange }: Props) {
  const { values = {} } = request;
  const answer = (key: string, value: string) => {
    const { [key]: _, ...others } = values;
    onChange({ values: value ? { ...others, [key]: value } : others });
  };
  return (
    <>
      {!request.update && <Placement plan={plan} request={request} onChange={onChange} />}
      {plan.inputs.map((input) => (
        <Field
          key={input.key}
          label={input.required ? visible(input.key) : t("optional", { name: visible(input.key) })}
          hint={visible(input.description ?? "")}
        >
          <Answer input={input} value={values[input.key] ?? ""} onChange={(value) => answer(input.key, value)} />
        </Field>
      ))}
    </>
  );
}

function Placement({ plan, request, onChange }: Props) {
  const { dir } = request;
  const places = [
    ["here", t("here", { project: projectName(dir) })],
    ["global", t("global")],
  ] as const;
  return (
    <div className="columns">
      <Field label={t("name")}>
        <TextInput required value={request.as ?? plan.as} onChange={(as) => onChange({ as })} />
      </Field>
      <Field label={t("for")}>
        <Select
          options={dir ? places : places.slice(1)}
          value={(request.global ?? plan.global) ? "global" : "here"}
          onChange={(place) => onChange({ global: place === "global" })}
        />
      </Field>
      {plan.ways.length > 1 && (
        <Field label={t("via")}>
          <Select
            options={plan.ways.map(({ id, target }) => [id, visible(`${id}: ${target}`)])}
            value={request.via ?? plan.via}
            onChange={(via) => onChange({ via, values: {} })}
          />
        </Field>
      )}
    </div>
  );
}

interface AnswerProps {
  input: api.Input;
  value: string;
  onChange: (value: string) => void;
}

function Answer({ input, value, onChange }: AnswerProps) {
  const shared = { value, onChange, required: input.missing };
  const placeholder = visible(input.default || input.placeholder || "");
  const choices = input.choices ?? (input.format === "boolean" ? ["true", "false"] : undefined);
  if (choices) {
    const unset = input.default ? t("default", { value: placeholder }) : "";
    return (
      <Select {...shared} options={[["", unset], ...choices.map((choice) => [choice, visible(choice)] as const)]} />
    );
  }
  if (input.repeated && !input.secret)
    return <TextArea {...shared} rows={2} placeholder={placeholder || t("onePerLine")} />;
  return <TextInput {...shared} className="mono" type={input.secret ? "password" : "text"} placeholder={placeholder} />;
}
