import { Cpu } from "lucide-react";
import type { api } from "@/api";
import { Recycling, stateWord } from "@/features/servers/State";
import { usersOf } from "@/features/servers/users";
import { WhyShared } from "@/features/sharing/Sharing";
import { common } from "@/i18n/common";
import { formatAgo, formatBytes } from "@/i18n/format";
import { useStatus } from "@/store/pool";
import type { ServerProps } from "@/store/view";
import { Empty, useNow } from "@/ui";
import { t } from "./strings";

export function ProcessesTab({ dir, server }: ServerProps) {
  return (
    <>
      <WhyShared dir={dir} server={server} />
      <Instances server={server} />
    </>
  );
}

function Instances({ server }: { server: api.Server }) {
  if (server.instances.length === 0) return <Empty icon={Cpu} title={t("noProcesses")} hint={t("noProcessesHint")} />;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <div className="scroll" tabIndex={0}>
      <table className="table instances">
        <thead>
          <tr>
            <th>PID</th>
            <th>{t("usedBy")}</th>
            <th>{t("state")}</th>
            <th>{t("started")}</th>
            <th className="number">CPU</th>
            <th className="number">{common("memory")}</th>
          </tr>
        </thead>
        <tbody>
          {server.instances.map((instance) => (
            <Instance key={`${instance.pid} ${instance.session} ${instance.startedAt}`} instance={instance} />
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Instance({ instance }: { instance: api.Instance }) {
  const now = useNow(30_000);
  const users = useStatus(({ sessions }) => usersOf([instance], sessions));
  return (
    <tr>
      <td>
        <code>{instance.pid || "–"}</code>
        <p className="hint">{instance.processes > 0 && t("tree", { count: instance.processes })}</p>
      </td>
      <td>
        <p className="clip" title={users}>
          {users || t("nobody")}
        </p>
        {instance.state === "connected" && (
          <p className="hint clip">
            {instance.environment ? t("environment", { name: instance.environment }) : t("ownEnvironment")}
          </p>
        )}
      </td>
      <td>
        {stateWord(instance.state)}
        <p className="hint">
          {instance.retiring
            ? t("retiring")
            : instance.leased
              ? t("leased")
              : instance.recycleAt > 0 && <Recycling at={instance.recycleAt} />}
        </p>
      </td>
      <td>
        {instance.startedAt > 0 && formatAgo(instance.startedAt, now)}
        <p className="hint clip">{instance.protocol && `MCP ${instance.protocol}`}</p>
      </td>
      <td className="number">{instance.pid > 0 && `${instance.cpuPercent.toFixed(1)}%`}</td>
      <td className="number">{instance.memoryBytes > 0 && formatBytes(instance.memoryBytes)}</td>
    </tr>
  );
}
