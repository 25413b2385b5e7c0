import "./projects.css";
import { Boxes, FolderOpen, Plus } from "lucide-react";
import type { api } from "@/api";
import { ServerDetail } from "@/features/detail/ServerDetail";
import { addServer } from "@/features/editor/EditorDialog";
import { rowKey } from "@/features/servers/memoryHistory";
import { ServerTable } from "@/features/servers/ServerTable";
import { ShareOffer } from "@/features/sharing/Sharing";
import { projectCommands } from "@/store/commands";
import { findProject, shortPath, useStatus } from "@/store/pool";
import { projectName } from "@/store/projects";
import { findServer, showPage, useView } from "@/store/view";
import { Badge, Button, Empty, Menu, Notice, Page } from "@/ui";
import { openProject, openSample } from "./actions";
import { t } from "./strings";

export function ProjectView() {
  const dir = useView(({ dir }) => dir);
  const project = useStatus((status) => findProject(status, dir));
  return (
    <Page
      title={projectName(dir)}
      subtitle={
        <>
          <span className="clip selectable">{dir ? shortPath(dir) : t("globalHint")}</span>
          {dir && project && (
            <Badge tone={project.trusted ? "good" : "warning"}>{t(project.trusted ? "trusted" : "untrusted")}</Badge>
          )}
        </>
      }
      actions={
        <>
          <Button icon={Plus} onClick={() => addServer(dir)}>
            {t("addServer")}
          </Button>
          <Menu label={t("more")} commands={() => projectCommands(dir)} />
        </>
      }
    >
      {project ? (
        <Servers key={dir} project={project} />
      ) : (
        <Empty icon={FolderOpen} title={t("notOpen")} hint={t("notOpenHint")}>
          <Button onClick={() => openProject(dir)}>{t("open")}</Button>
        </Empty>
      )}
    </Page>
  );
}

const saving = ({ share }: api.Server) => share?.savesBytes ?? 0;

function Servers({ project }: { project: api.Project }) {
  const dir = project.project;
  const selected = findServer(
    project,
    useView(({ selected }) => selected),
  );
  const expanded = useView(({ expanded }) => expanded);
  const [best] = project.servers.filter(({ share }) => share).sort((a, b) => saving(b) - saving(a));
  const lonely = useStatus(({ totals }) => totals.agents === 0);
  return (
    <div className={selected ? "project split" : "project"}>
      {!(selected && expanded) && (
        <>
          <Problems problems={project.problems} />
          {project.servers.length === 0 ? (
            !project.problems.some(({ warning }) => !warning) && <NoServers dir={dir} />
          ) : (
            <ServerTable project={project} selected={selected} />
          )}
        </>
      )}
      {selected && <ServerDetail key={rowKey(dir, selected)} dir={dir} server={selected} />}
      {!selected && best && (
        <div className="padded">
          <ShareOffer dir={dir} server={best} />
        </div>
      )}
      {!selected && lonely && project.servers.length > 0 && (
        <div className="project-foot row dim">
          {t("noAgents")}
          <Button small onClick={() => showPage("agents")}>
            {t("connectAgent")}
          </Button>
        </div>
      )}
    </div>
  );
}

function Problems({ problems }: { problems: api.Problem[] }) {
  if (problems.length === 0) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <div className="problems stack" tabIndex={0}>
      {problems.map(({ file, line, server, message, warning }) => (
        <Notice
          key={`${file}:${line}:${message}`}
          tone={warning ? "warning" : "bad"}
          text={message}
          detail={[shortPath(file), server].filter(Boolean).join(" · ")}
        />
      ))}
    </div>
  );
}

function NoServers({ dir }: { dir: string }) {
  return (
    <Empty icon={Boxes} title={t("noServers")} hint={t("noServersHint")}>
      <Button kind="primary" onClick={() => addServer(dir)}>
        {t("addServerCommand")}
      </Button>
      <Button onClick={() => showPage("find")}>{t("find")}</Button>
      <Button onClick={openSample}>{t("sample")}</Button>
    </Empty>
  );
}
