import { type MouseEvent, memo, useEffect, useRef } from "react";
import type { api } from "@/api";
import { formatBytes, formatCompact } from "@/i18n/format";
import { serverCommands } from "@/store/commands";
import { shortPath, useStatus } from "@/store/pool";
import { type ServerProps, serverRef, showServer, useView } from "@/store/view";
import { Menu, Remedy, StateDot } from "@/ui";
import { useElsewhere } from "./elsewhere";
import { rowKey, total } from "./memoryHistory";
import { Sparkline } from "./Sparkline";
import { StateText } from "./State";
import { t } from "./strings";
import { usersOf } from "./users";

export const ServerRow = memo(function ServerRow({ dir, server, selected }: ServerProps & { selected: boolean }) {
  const row = useRef<HTMLTableRowElement>(null);
  useEffect(() => {
    if (selected) row.current?.scrollIntoView({ block: "nearest" });
  }, [selected]);

  const elsewhere = useElsewhere(dir, server);
  const users = useStatus(({ sessions }) => usersOf(server.instances, sessions));
  const running = server.instances.length > 0;
  const select = () => showServer(dir, server, firstTab(server));
  // The name is the row's button. The rest of the row only makes it a larger target for the mouse.
  const selectByMouse = ({ target }: MouseEvent) => {
    if (target instanceof Element && row.current?.contains(target) && !target.closest("button")) select();
  };

  return (
    <tr ref={row} data-selected={selected} onClick={selectByMouse}>
      <th scope="row">
        <button type="button" className="row" data-row aria-expanded={selected} title={server.target} onClick={select}>
          <StateDot state={(elsewhere ?? server).state} />
          <span className="clip">{server.name}</span>
        </button>
      </th>
      <td className="dim clip" title={shortPath(server.file)}>
        {t.word("source", server.source)}
      </td>
      <td className="dim clip" title={server.whyText}>
        {sharing(server)}
        {users && (
          <span className="server-users clip" title={t("usedBy", { users })}>
            {users}
          </span>
        )}
      </td>
      <td
        className="number"
        title={server.tools ? t("tokens", { tokens: formatCompact(server.contextTokens) }) : undefined}
      >
        {server.tools || ""}
      </td>
      <td className="server-state" colSpan={running ? 1 : 3}>
        <div className="row">
          <StateText server={server} elsewhere={elsewhere} />
          {!running && server.action && <Remedy action={server.action} server={serverRef(dir, server)} />}
        </div>
      </td>
      {running && <Load dir={dir} server={server} />}
      <td className="number">
        <Menu label={t("actionsOf", { name: server.name })} commands={() => serverCommands(dir, server)} />
      </td>
    </tr>
  );
});

function firstTab({ state }: api.Server) {
  if (state === "failed") return "logs";
  if (state === "blocked") return "config";
  const { selected, tab } = useView.getState();
  return selected ? tab : "tools";
}

function sharing({ scope, sharedBy, instances, splitBy, acrossProjects }: api.Server): string {
  if (scope === "session") return instances.length > 1 ? t("copies", { count: instances.length }) : t("perSession");
  if (splitBy) return t("split", { names: splitBy.join(", ") });
  if (sharedBy > 1 && instances.length > 0) return t("sharedBy", { count: sharedBy });
  return t(acrossProjects ? "everywhere" : "shared");
}

function Load({ dir, server }: ServerProps) {
  const [running, waiting, bytes] = [total(server, "inFlight"), total(server, "queued"), total(server, "memoryBytes")];
  const limit = server.maxConcurrentCalls * server.instances.length;
  return (
    <>
      <td className="server-calls clip" title={t("callsHint", { running, limit, waiting })}>
        <span className={running ? "busy" : "dim"}>{`${running}/${limit}`}</span>
        {waiting > 0 && <span className="tone-warning"> {t("waiting", { count: waiting })}</span>}
      </td>
      <td className="number">
        {bytes > 0 ? (
          <div className="row end">
            {formatBytes(bytes)}
            <Sparkline row={rowKey(dir, server)} now={bytes} />
          </div>
        ) : (
          server.transport !== "stdio" && <span className="dim">{t("remote")}</span>
        )}
      </td>
    </>
  );
}
