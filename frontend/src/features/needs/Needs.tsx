import "./needs.css";
import { useState } from "react";
import type { api } from "@/api";
import { WaitingRow } from "@/features/approvals/WaitingRow";
import { baseName } from "@/lib/text";
import { findProject, useStatus } from "@/store/pool";
import { projectName } from "@/store/projects";
import { useStream } from "@/store/useStream";
import { useView } from "@/store/view";
import { Button, Remedy, ToneIcon } from "@/ui";
import { t } from "./strings";

const shownAtFirst = 2;

export function Needs() {
  const needs = useStatus(({ needs }) => needs);
  const dir = useView(({ dir }) => dir);
  const [all, setAll] = useState(false);
  const waiting = useStream("approvals/watch", {}).data ?? [];
  if (needs.length + waiting.length === 0) return null;
  const nearestFirst = needs.toSorted((a, b) => Number(b.project === dir) - Number(a.project === dir));
  const hidden = needs.length - shownAtFirst;
  return (
    <section className="needs" aria-label={t("title")}>
      <div className="needs-title">
        <h2 className="row">
          <ToneIcon tone="warning" />
          {t("title")}
        </h2>
        {hidden > 0 && (
          <Button small kind="quiet" onClick={() => setAll(!all)}>
            {all ? t("fewer") : t("more", { count: hidden })}
          </Button>
        )}
      </div>
      <ul className="grow" aria-live="polite">
        {waiting.map((call) => (
          <WaitingRow key={call.id} waiting={call} />
        ))}
        {nearestFirst.slice(0, all ? undefined : shownAtFirst).map((need) => (
          <Need key={need.id} need={need} />
        ))}
      </ul>
    </section>
  );
}

/** What the headline leaves out. */
function particulars(need: api.Need, servers: api.Server[] = []): string | undefined {
  if (need.action.kind === "trust") {
    const blocked = servers.filter(({ state }) => state === "blocked").map(({ name }) => name);
    return blocked.length > 0 ? blocked.join(", ") : t("emptyFolder");
  }
  if (need.cause === "failed") return servers.find(({ name }) => name === need.server)?.summary;
  return need.cause === "config" ? need.message : need.action.secret;
}

function Need({ need }: { need: api.Need }) {
  const detail = useStatus((status) => particulars(need, findProject(status, need.project)?.servers));
  const project = projectName(need.project);
  return (
    <li className="row">
      <p className="grow clip" title={need.message}>
        {t.word("cause", need.cause, {
          project,
          server: need.server,
          file: baseName(need.file ?? ""),
          message: need.message,
        })}
        <span className="dim">
          {[need.project && need.action.kind !== "trust" && project, detail].filter(Boolean).join(" · ")}
        </span>
      </p>
      <Remedy action={need.action} server={{ dir: need.project, name: need.server ?? "", file: need.file }} />
    </li>
  );
}
