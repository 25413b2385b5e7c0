import { CircleArrowUp, PackageSearch } from "lucide-react";
import { type api, call } from "@/api";
import type { Feature } from "@/store/features";
import { attempt, toast } from "@/store/toasts";
import { serverRef, showPage } from "@/store/view";
import { FindView } from "./FindView";
import { t } from "./strings";

/** Moves a server whose entry leaves the version open. One that was installed is pinned, and moves after a review. */
async function update(server: api.ServerRef) {
  toast({ text: t("looking", { name: server.name }) });
  for (const { name, version, previous, problem } of await call("server/update", server)) {
    if (problem) toast({ text: problem.message, detail: problem.fix, failed: true });
    else toast({ text: t(previous ? "moved" : "latest", { name, version, previous }) });
  }
}

export const feature: Feature = {
  page: { name: "find", order: 50, icon: PackageSearch, label: () => t("title"), View: FindView },
  commands: () => [{ label: t("command"), icon: PackageSearch, slash: "search", run: () => showPage("find") }],
  serverCommands: (dir, server) => [
    server.floating === true && {
      label: t("updateNow"),
      icon: CircleArrowUp,
      slash: `update ${server.name}`,
      run: () => attempt(update(serverRef(dir, server))),
    },
  ],
};
