import { type api, call } from "@/api";
import { attempt } from "@/store/toasts";
import { useLive } from "@/store/useLive";
import { askToConfirm, Button, Field, Select } from "@/ui";
import { t } from "./strings";

export const confirmClear = () =>
  askToConfirm({
    title: t("clearTitle"),
    consequence: t("clearConsequence"),
    verb: t("clearVerb"),
    run: () => call("history/clear", {}),
  });

const modes = ["off", "calls", "results"] as const;

export function HistorySettings() {
  const mode = useLive("history/usage", {}).data?.mode;
  const change = (next: api.HistoryMode) => {
    const run = () => call("history/set", { mode: next });
    if (mode !== "results") return attempt(run());
    askToConfirm({ title: t("dropTitle"), consequence: t("dropConsequence"), verb: t("clearVerb"), run });
  };
  return (
    <Field className="setting" label={t("history")} hint={t("historyHint")}>
      <div className="row">
        <Select
          disabled={!mode}
          options={modes.map((name) => [name, t(`mode.${name}`)])}
          value={mode ?? "calls"}
          onChange={change}
        />
        <Button onClick={confirmClear}>{t("clear")}</Button>
      </div>
    </Field>
  );
}
