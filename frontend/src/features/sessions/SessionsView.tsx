import "./sessions.css";
import { Activity, MessagesSquare, Pin, PinOff, Trash2 } from "lucide-react";
import { type api, call } from "@/api";
import { common } from "@/i18n/common";
import { formatBytes, formatMoment } from "@/i18n/format";
import { shortPath, usePool, useStatus } from "@/store/pool";
import { projectName } from "@/store/projects";
import { attempt } from "@/store/toasts";
import { showPage } from "@/store/view";
import { askToConfirm, Badge, Button, Empty, IconButton, Notice, Page, StateDot, useNow } from "@/ui";
import { t } from "./strings";

export function SessionsView() {
  const sessions = useStatus(({ sessions }) => sessions);
  const now = useNow(30_000);
  return (
    <Page title={common("sessions")} subtitle={t("subtitle")}>
      <Stranded />
      {sessions.length === 0 ? (
        <Empty icon={MessagesSquare} title={t("empty")} hint={t("emptyHint")}>
          <Button onClick={() => showPage("agents")}>{t("connect")}</Button>
        </Empty>
      ) : (
        <div className="scroll">
          <table className="table sessions" aria-label={common("sessions")}>
            <thead>
              <tr>
                <th>{t("agent")}</th>

                <th>{common("project")}</th>

                <th>{t("servers")}</th>
                <th className="number">{common("memory")}</th>
                <th title={t("leaseHint")}>{t("lease")}</th>
                <th>
                  <span className="unseen">{common("actions")}</span>
                </th>
              </tr>
            </thead>
            <tbody>
              {sessions.map((session) => (
                <Row key={session.id} session={session} now={now} />
              ))}
            </tbody>
          </table>
        </div>
      )}
    </Page>
  );
}

function Stranded() {
  const stranded = usePool(({ stranded }) => stranded);
  if (stranded.length === 0) return null;
  const names = stranded.map(({ agent, project }) => `${agent || t("unknownAgent")} (${projectName(project)})`);
  const dismiss = (
    <Button small onClick={() => usePool.setState({ stranded: [] })}>
      {common("close")}
    </Button>
  );
  return (
    <div className="padded">
      <Notice text={t("stranded", { count: stranded.length })} detail={names.join(", ")} action={dismiss} />
    </div>
  );
}

function confirmDelete(id: string) {
  askToConfirm({
    title: t("deleteTitle", { id }),
    consequence: t("deleteConsequence"),
    verb: t("deleteVerb"),
    run: () => call("session/delete", { id }),
  });
}

function Row({ session, now }: { session: api.Session; now: number }) {
  const { id, pinned } = session;
  const servers = session.servers.join(", ");
  return (
    <tr>
      <th scope="row">
        <div className="row">
          <StateDot state={session.connected ? "connected" : "absent"} />
          <span className="clip">{session.agent || t("unknownAgent")}</span>
          {!session.connected && <Badge>{t("away")}</Badge>}
        </div>
        <p className="hint clip selectable" title={id}>
          {session.pid ? `${id} · PID ${session.pid}` : id}
        </p>
      </th>
      <td className="clip" title={shortPath(session.project)}>
        {projectName(session.project)}
        <p className="hint clip">{t("opened", { time: formatMoment(session.openedAt, now) })}</p>
      </td>
      <td className="dim clip" title={servers}>
        {servers || "–"}
      </td>
      <td className="number">{session.memoryBytes ? formatBytes(session.memoryBytes) : "–"}</td>
      <td>
        {pinned || session.leased ? (
          <Badge tone="good" title={t("leaseHint")}>
            {t(pinned ? "pinned" : "foreground")}
          </Badge>
        ) : (
          <Button small title={t("selectHint")} onClick={() => attempt(call("session/select", { id }))}>
            {t("select")}
          </Button>
        )}
      </td>
      <td>
        <div className="row end">
          <IconButton
            icon={Activity}
            label={t("calls", { id })}
            onClick={() => showPage("activity", { session: id })}
          />
          <IconButton
            icon={pinned ? PinOff : Pin}
            label={t(pinned ? "unpin" : "pin", { id })}
            onClick={() => attempt(call(pinned ? "session/unpin" : "session/pin", { id }))}
          />
          <IconButton icon={Trash2} label={t("delete", { id })} onClick={() => confirmDelete(id)} />
        </div>
      </td>
    </tr>
  );
}
