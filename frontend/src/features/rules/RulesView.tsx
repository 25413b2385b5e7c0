import { ListChecks, Plus, Trash2 } from "lucide-react";
import { type api, call } from "@/api";
import { common } from "@/i18n/common";
import { visible } from "@/lib/text";
import { openDialog } from "@/store/dialog";
import { projectName } from "@/store/projects";
import { attempt, toast } from "@/store/toasts";
import { useLive } from "@/store/useLive";
import { useView } from "@/store/view";
import { askToConfirm, Badge, Button, Empty, IconButton, Loaded, Menu, Page } from "@/ui";
import { RuleDialog } from "./RuleDialog";
import { t } from "./strings";

export const confirmReset = () =>
  askToConfirm({
    title: t("resetTitle"),
    consequence: t("resetConsequence"),
    verb: common("remove"),
    run: () => call("rules/reset", {}),
  });

export function RulesView() {
  const dir = useView(({ dir }) => dir);
  const rules = useLive("rules/list", { dir, name: "" });
  return (
    <Page
      title={t("title")}
      subtitle={<span className="clip">{t(dir ? "subtitle" : "subtitleGlobal", { project: projectName(dir) })}</span>}
      actions={
        <>
          <Button icon={Plus} onClick={() => openDialog(<RuleDialog dir={dir} />)}>
            {t("add")}
          </Button>
          <Menu
            label={common("actions")}
            commands={() => [{ label: t("reset"), icon: Trash2, danger: true, run: confirmReset }]}
          />
        </>
      }
    >
      <Loaded query={rules}>
        {(all) =>
          all.length > 0 ? <Table rules={all} /> : <Empty icon={ListChecks} title={t("empty")} hint={t("emptyHint")} />
        }
      </Loaded>
    </Page>
  );
}

function Table({ rules }: { rules: api.Rule[] }) {
  return (
    <div className="scroll">
      <table className="table" aria-label={t("title")}>
        <thead>
          <tr>
            <th>{t("tools")}</th>
            <th>{common("server")}</th>
            <th>{common("agent")}</th>
            <th>{common("project")}</th>
            <th>{t("action")}</th>
          </tr>
        </thead>
        <tbody>
          {rules.map((rule) => (
            <Row key={JSON.stringify(rule)} rule={rule} />
          ))}
        </tbody>
      </table>
      <p className="padded hint">{t("order")}</p>
    </div>
  );
}

async function remove({ project, server, pattern, agent, action }: api.Rule) {
  const request = { dir: project, name: server, patterns: [pattern], agent };
  await call("rules/remove", request);
  toast({
    text: t("removed"),
    action: { label: common("undo"), run: () => attempt(call("rules/set", { ...request, action })) },
  });
}

const tones = { on: "good", ask: "warning", off: "bad" } as const;

function Row({ rule }: { rule: api.Rule }) {
  const { pattern, server, agent, project, action } = rule;
  const tools = pattern === "*" ? t("allTools") : pattern === "@writes" ? t("writes") : visible(pattern);
  return (
    <tr>
      <th scope="row" className="clip" title={tools}>
        {tools}
      </th>
      <td className="clip">{server === "*" ? t("allServers") : visible(server)}</td>
      <td className="clip">{visible(agent) || t("allAgents")}</td>
      <td className="clip">{project ? projectName(project) : t("everywhere")}</td>
      <td>
        <div className="row">
          <Badge tone={tones[action]}>{t.word("action", action)}</Badge>
          <span className="grow" />
          <IconButton icon={Trash2} label={t("remove", { tools })} onClick={() => attempt(remove(rule))} />
        </div>
      </td>
    </tr>
  );
}
