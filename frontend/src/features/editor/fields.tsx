import { type ComponentProps, useState } from "react";
import { asList, asObject, asText, type JsonObject } from "@/lib/json";
import { Checkbox, Field, type Options, Select, TextArea, TextInput } from "@/ui";
import { fitsLines, limitKey, splitLines, withKey } from "./entry";
import { Pairs } from "./Pairs";
import { t } from "./strings";

export interface EntryProps {
  entry: JsonObject;
  onChange: (entry: JsonObject) => void;
}

type KeyProps = EntryProps & { name: string; label: string };

function TextKey({
  entry,
  onChange,
  name,
  label,
  ...rest
}: KeyProps & Pick<ComponentProps<"input">, "required" | "placeholder">) {
  return (
    <Field label={label}>
      <TextInput
        {...rest}
        className="mono"
        value={asText(entry[name])}
        onChange={(text) => onChange(withKey(entry, name, text))}
      />
    </Field>
  );
}

function ChoiceKey({ entry, onChange, name, label, options }: KeyProps & { options: Options<string> }) {
  const value = asText(entry[name]);
  const known = options.some(([choice]) => choice === value);
  return (
    <Field label={label}>
      <Select
        options={known ? options : [[value, t("asWritten", { value })], ...options]}
        value={value}
        onChange={(choice) => onChange(withKey(entry, name, choice))}
      />
    </Field>
  );
}

export function LocalFields({ entry, onChange }: EntryProps) {
  const [args, setArgs] = useState(() => asList(entry.args).join("\n"));
  const editable = fitsLines(asList(entry.args).map(String));
  const changeArgs = (text: string) => {
    setArgs(text);
    onChange(withKey(entry, "args", splitLines(text)));
  };
  return (
    <>
      <div className="columns">
        <TextKey entry={entry} onChange={onChange} name="command" label={t("command")} required placeholder="npx" />
        <Field label={t("args")} hint={editable ? undefined : t("argsInJson")}>
          <TextArea
            rows={Math.min(6, Math.max(2, args.split("\n").length))}
            value={args}
            readOnly={!editable}
            onChange={changeArgs}
          />
        </Field>
      </div>
      <Pairs entry={entry} onChange={onChange} name="env" />
    </>
  );
}

export function RemoteFields({ entry, onChange }: EntryProps) {
  const auth = asObject(entry.auth);
  const changeAuth = (next: JsonObject) => onChange(withKey(entry, "auth", next));
  return (
    <>
      <TextKey
        entry={entry}
        onChange={onChange}
        name="url"
        label={t("url")}
        required
        placeholder="https://example.com/mcp"
      />
      <Pairs entry={entry} onChange={onChange} name="headers" />
      <Checkbox value={auth.type === "oauth"} onChange={(on) => changeAuth(on ? { ...auth, type: "oauth" } : {})}>
        {t("oauth")}
      </Checkbox>
      {auth.type === "oauth" && (
        <div className="columns">
          <TextKey entry={auth} onChange={changeAuth} name="client_id" label={t("clientId")} />
          <TextKey entry={auth} onChange={changeAuth} name="client_secret_env" label={t("clientSecretEnv")} />
        </div>
      )}
    </>
  );
}

export function PoolFields({ entry, onChange }: EntryProps) {
  const [limit] = useState(() => limitKey(entry));
  const changeLimit = (text: string) => onChange(withKey(entry, limit, text && Number(text)));
  return (
    <div className="columns">
      <ChoiceKey
        entry={entry}
        onChange={onChange}
        name="scope"
        label={t("scope")}
        options={[
          ["", t("automatic")],
          ["project", t("shared")],
          ["session", t("perSession")],
        ]}
      />
      <ChoiceKey
        entry={entry}
        onChange={onChange}
        name="startup"
        label={t("startup")}
        options={[
          ["", t("usual")],
          ["eager", t("eager")],
          ["lazy", t("lazy")],
        ]}
      />
      <Field label={t("limit")}>
        <TextInput
          type="number"
          min={1}
          max={64}
          placeholder="8"
          value={String(entry[limit] ?? "")}
          onChange={changeLimit}
        />
      </Field>
    </div>
  );
}
