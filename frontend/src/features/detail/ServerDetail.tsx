import "./detail.css";
import { Maximize2, Minimize2, X } from "lucide-react";
import { Tabs } from "radix-ui";
import { type KeyboardEvent, useEffect, useRef } from "react";
import { flushSync } from "react-dom";
import { call } from "@/api";
import { ActivityList } from "@/features/activity/ActivityList";
import { LogsTab } from "@/features/logs/LogsTab";
import { ToolsTab } from "@/features/tools/ToolsTab";
import { common } from "@/i18n/common";
import { serverCommands } from "@/store/commands";
import { attempt } from "@/store/toasts";
import { type DetailTab, detailTabs, type ServerProps, serverRef, useView } from "@/store/view";
import { Button, IconButton, Menu, Notice, StateDot } from "@/ui";
import { Catalog, offered } from "./Catalog";
import { ConfigTab } from "./ConfigTab";
import { Offerings } from "./Offerings";
import { ProcessesTab } from "./ProcessesTab";
import { t } from "./strings";

function close() {
  flushSync(() => useView.setState({ expanded: false })); // the row must be there to take the focus
  document.querySelector<HTMLElement>(".servers [data-row][aria-expanded=true]")?.focus();
  useView.setState({ selected: undefined });
}

export function ServerDetail({ dir, server }: ServerProps) {
  const tab = useView(({ tab }) => tab);
  const expanded = useView(({ expanded }) => expanded);
  const section = useRef<HTMLElement>(null);
  // The keyboard would otherwise have to pass every row below the selected one.
  useEffect(() => section.current?.focus(), []);
  const closeOnEscape = ({ key, target }: KeyboardEvent) => {
    const here = target instanceof Element && section.current?.contains(target);
    if (key === "Escape" && here && !target.matches("input, textarea, select")) close();
  };
  return (
    <Tabs.Root asChild value={tab} onValueChange={(next) => useView.setState({ tab: next as DetailTab })}>
      <section
        ref={section}
        tabIndex={-1}
        onKeyDown={closeOnEscape}
        className="detail"
        aria-label={t("label", { name: server.name })}
      >
        <div className="detail-head">
          <h2 className="row">
            <StateDot state={server.state} />
            <span className="clip">{server.name}</span>
            {server.version && <span className="hint version">{server.version}</span>}
          </h2>
          <Tabs.List className="tabs">
            {detailTabs.map((name) => (
              <Tabs.Trigger key={name} value={name}>
                {t(name)}
              </Tabs.Trigger>
            ))}
          </Tabs.List>
          <Menu label={common("actions")} commands={() => serverCommands(dir, server)} />
          <IconButton
            icon={expanded ? Minimize2 : Maximize2}
            label={t(expanded ? "shrink" : "expand")}
            onClick={() => useView.setState({ expanded: !expanded })}
          />
          <IconButton icon={X} label={common("close")} onClick={close} />
        </div>
        {server.state === "failed" && <Breakdown dir={dir} server={server} brief={tab === "logs"} />}
        <Tabs.Content key={tab} value={tab} className="detail-body" tabIndex={-1}>
          <Tab tab={tab} dir={dir} server={server} />
        </Tabs.Content>
      </section>
    </Tabs.Root>
  );
}

/** `brief` leaves out the end of stderr, where the log below shows it anyway. */
function Breakdown({ dir, server, brief }: ServerProps & { brief: boolean }) {
  const restart = (
    <Button small onClick={() => attempt(call("server/restart", serverRef(dir, server)))}>
      {t("restart")}
    </Button>
  );
  return (
    <div className="breakdown">
      <Notice tone="bad" text={(brief && server.summary) || server.reason} action={restart} />
    </div>
  );
}

function Tab({ tab, dir, server }: ServerProps & { tab: DetailTab }) {
  switch (tab) {
    case "logs":
      return <LogsTab server={serverRef(dir, server)} />;
    case "calls":
      // In Global, a global server has its calls from every project.
      return <ActivityList query={{ project: dir, server: server.name, events: true }} />;
    case "processes":
      return <ProcessesTab dir={dir} server={server} />;
    case "config":
      return <ConfigTab dir={dir} server={server} />;
    default:
      return (
        <Catalog dir={dir} server={server} kind={tab}>
          {(catalog) =>
            tab === "tools" ? (
              <ToolsTab server={serverRef(dir, server)} tools={catalog.tools} />
            ) : (
              <Offerings kind={tab} definitions={offered(catalog, tab)} />
            )
          }
        </Catalog>
      );
  }
}
