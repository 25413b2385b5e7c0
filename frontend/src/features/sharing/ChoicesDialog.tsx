import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { type api, call } from "@/api";
import { common } from "@/i18n/common";
import { asObject } from "@/lib/json";
import { closeDialog, openDialog } from "@/store/dialog";
import { attempt } from "@/store/toasts";
import { serverRef } from "@/store/view";
import { Checkbox, Dialog, FailureNotice, Field, Select, TextArea } from "@/ui";
import { changedChoices, type Form, toForm } from "./choices";
import { t } from "./strings";

export async function editChoices(dir: string, server: api.Server) {
  const found = await attempt(call("config/inspect", serverRef(dir, server)));
  if (found)
    openDialog(
      <ChoicesDialog dir={dir} server={server} initial={toForm(found.choices, asObject(found.entry.common))} />,
    );
}

function ChoicesDialog({ dir, server, initial }: { dir: string; server: api.Server; initial: Form }) {
  const [form, setForm] = useState(initial);
  const bind = <Key extends keyof Form>(key: Key) => ({
    value: form[key],
    onChange: (value: Form[Key]) => setForm({ ...form, [key]: value }),
  });
  const choices = changedChoices(initial, form);
  const save = useMutation({
    mutationFn: () => call("config/set", { ...serverRef(dir, server), choices }),
    onSuccess: closeDialog,
  });
  const sharings = ["", "session", "project", "all"] as const;
  return (
    <Dialog
      title={t("title", { name: server.name })}
      description={t("explain")}
      unsaved={Object.keys(choices).length > 0}
      submit={{ label: common("save"), busy: save.isPending, run: save.mutate }}
    >
      <Field label={t("sharing")} hint={form.sharing && t(`hint.${form.sharing}`)}>
        <Select
          {...bind("sharing")}
          options={sharings
            .filter((name) => name !== "all" || server.source === "global")
            .map((name) => [name, t(name ? `sharing.${name}` : "automatic")])}
        />
      </Field>
      <Field label={t("startup")}>
        <Select
          {...bind("startup")}
          options={[
            ["", t("automatic")],
            ["eager", t("eager")],
            ["lazy", t("lazy")],
          ]}
        />
      </Field>
      {server.transport === "stdio" && (
        <div className="field">
          <Checkbox {...bind("confined")}>{t("confine")}</Checkbox>
          <p className="hint">{t(form.confined ? "confinedHint" : "unconfinedHint")}</p>
        </div>
      )}
      {form.confined && (
        <>
          <Checkbox {...bind("network")}>{t("network")}</Checkbox>
          <div className="columns">
            {(["read", "write"] as const).map((key) => (
              <Field key={key} label={t(key)}>
                <TextArea {...bind(key)} rows={2} placeholder={t("onePerLine")} />
              </Field>
            ))}
          </div>
        </>
      )}
      <FailureNotice error={save.error} />
    </Dialog>
  );
}
