import { Search } from "lucide-react";
import { RadioGroup } from "radix-ui";
import { type ComponentProps, createContext, type ReactNode, use, useId } from "react";

interface Controlled<T> {
  value: T;
  onChange: (value: T) => void;
}

type Own<Tag extends "input" | "textarea" | "select"> = Omit<ComponentProps<Tag>, "value" | "onChange">;

/** What ties a control to the label and hint of its Field. */
const Labelled = createContext<{ id?: string; "aria-describedby"?: string }>({});

interface FieldProps {
  label: string;
  hint?: string;
  className?: string;
  children: ReactNode;
}

/** Labels the one input, text area, menu or switch among its children. */
export function Field({ label, hint, className = "field", children }: FieldProps) {
  const id = useId();
  const hintId = hint && `${id}-hint`;
  return (
    <div className={className}>
      <label htmlFor={id}>{label}</label>
      <Labelled value={{ id, "aria-describedby": hintId }}>{children}</Labelled>
      {hint && (
        <p id={hintId} className="hint">
          {hint}
        </p>
      )}
    </div>
  );
}

// What is typed here is commands and names, which no correction improves.
const verbatim = { spellCheck: false, autoComplete: "off", autoCapitalize: "off", autoCorrect: "off" };

export function TextInput({ onChange, ...rest }: Controlled<string> & Own<"input">) {
  return <input {...verbatim} {...use(Labelled)} onChange={(event) => onChange(event.target.value)} {...rest} />;
}

export function TextArea({ onChange, ...rest }: Controlled<string> & Own<"textarea">) {
  return (
    <textarea
      className="mono"
      {...use(Labelled)}
      {...verbatim}
      onChange={(event) => onChange(event.target.value)}
      {...rest}
    />
  );
}

export function SearchInput({ label, ...rest }: Controlled<string> & { label: string }) {
  return (
    <div className="search">
      <Search />
      <TextInput type="search" aria-label={label} placeholder={label} {...rest} />
    </div>
  );
}

export type Options<T extends string> = readonly (readonly [value: T, label: string])[];

export function Select<T extends string>({
  options,
  onChange,
  ...rest
}: Controlled<T> & Own<"select"> & { options: Options<T> }) {
  return (
    <select {...use(Labelled)} onChange={(event) => onChange(event.target.value as T)} {...rest}>
      {options.map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

export function Segmented<T extends string>(props: Controlled<T> & { label: string; options: Options<T> }) {
  return (
    <RadioGroup.Root
      className="segmented"
      aria-label={props.label}
      value={props.value}
      onValueChange={(value) => props.onChange(value as T)}
    >
      {props.options.map(([value, label]) => (
        <RadioGroup.Item key={value} value={value}>
          {label}
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
}

type SwitchProps = Controlled<boolean> & Omit<ComponentProps<"button">, "value" | "onChange">;

export function Switch({ value, onChange, ...rest }: SwitchProps) {
  return (
    <button
      type="button"
      {...use(Labelled)}
      role="switch"
      className="switch"
      aria-checked={value}
      onClick={() => onChange(!value)}
      {...rest}
    >
      <span />
    </button>
  );
}

export function Checkbox({ value, onChange, children }: Controlled<boolean> & { children: ReactNode }) {
  return (
    <label className="checkbox">
      <input type="checkbox" checked={value} onChange={(event) => onChange(event.target.checked)} />
      <span>{children}</span>
    </label>
  );
}
