import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { type api, call } from "@/api";
import { common } from "@/i18n/common";
import { closeDialog } from "@/store/dialog";
import { findProject, useStatus } from "@/store/pool";
import { projectName } from "@/store/projects";
import { useLive } from "@/store/useLive";
import { showPage } from "@/store/view";
import { Dialog, FailureNotice, Field, type Options, Segmented, Select, TextInput } from "@/ui";
import { t } from "./strings";

const actions = ["ask", "off", "on"] as const;

/** The agents on this machine, and any others that have connected. */
function useAgentOptions(dir: string): Options<string> {
  const found = useLive("agents", { dir }).data?.filter(({ found }) => found) ?? [];
  const called = useLive("history/usage", {}).data?.agents ?? [];
  const connected = useStatus(({ sessions }) => sessions).map(({ agent }) => agent);
  const others = [...called, ...connected].filter(Boolean).map((id) => [id, id] as const);
  return [["", t("allAgents")], ...new Map([...others, ...found.map(({ id, name }) => [id, name] as const)])];
}

export function RuleDialog({ dir, server = "*" }: { dir: string; server?: string }) {
  const [rule, setRule] = useState({ name: server, agent: "", dir, tools: "@writes", pattern: "" });
  const [action, setAction] = useState<api.RuleAction>("ask");
  const bind = (key: keyof typeof rule) => ({
    value: rule[key],
    onChange: (value: string) => setRule({ ...rule, [key]: value }),
  });
  const names = new Set(useStatus((status) => findProject(status, dir)?.servers)?.map(({ name }) => name));
  const agents = useAgentOptions(dir);
  const save = useMutation({
    mutationFn: () => {
      const { name, agent, tools, pattern } = rule;
      return call("rules/set", {
        dir,
        name,
        agent,
        action,
        patterns: [tools || pattern.trim()],
        everywhere: !rule.dir,
      });
    },
    onSuccess: () => {
      closeDialog();
      showPage("rules");
    },
  });
  const menu = (key: keyof typeof rule, label: string, options: Options<string>, hint?: string) => (
    <Field label={label} hint={hint}>
      <Select {...bind(key)} options={options} />
    </Field>
  );
  const tools: Options<string> = [
    ["@writes", t("writes")],
    ["*", t("allTools")],
    ["", t("named")],
  ];
  return (
    <Dialog title={t("addTitle")} submit={{ label: common("save"), busy: save.isPending, run: save.mutate }}>
      <Segmented
        label={t("action")}
        options={actions.map((name) => [name, t(`action.${name}`)])}
        value={action}
        onChange={setAction}
      />
      {menu("tools", t("tools"), tools, rule.tools === "@writes" ? t("writesHint") : undefined)}
      {!rule.tools && (
        <Field label={t("pattern")} hint={t("patternHint")}>
          <TextInput {...bind("pattern")} className="mono" required />
        </Field>
      )}
      <div className="columns">
        {menu("name", common("server"), [["*", t("allServers")], ...[...names].map((name) => [name, name] as const)])}
        {menu("agent", common("agent"), agents)}
        {dir &&
          menu("dir", common("project"), [
            [dir, projectName(dir)],
            ["", t("everywhere")],
          ])}
      </div>
      <FailureNotice error={save.error} />
    </Dialog>
  );
}
