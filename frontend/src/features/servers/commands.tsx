import { CircleOff, CirclePower, Play, RotateCw, ScrollText, Square, Trash2 } from "lucide-react";
import { type api, call } from "@/api";
import { common } from "@/i18n/common";
import type { Command } from "@/store/features";
import { shortPath } from "@/store/pool";
import { attempt, toast } from "@/store/toasts";
import { serverRef, showServer } from "@/store/view";
import { askToConfirm } from "@/ui";
import { total } from "./memoryHistory";
import { t } from "./strings";

/** Starts, stops, switches and removes a server, as far as its state allows. */
export function lifeCommands(dir: string, server: api.Server): Command[] {
  const ref = serverRef(dir, server);
  const { name, state } = server;
  const permitted = state !== "disabled" && state !== "blocked";
  const running = server.instances.length > 0;
  const inFile = server.source !== "host";
  const all: [when: boolean, slash: string, label: string, Command["icon"], Command["run"]][] = [
    [state === "cold", "start", t("start"), Play, () => attempt(call("server/start", ref))],
    [
      permitted && state !== "cold",
      "restart",
      t("restart"),
      RotateCw,
      () => interrupt(server, t("restart"), () => call("server/restart", ref)),
    ],
    [running, "stop", t("stop"), Square, () => interrupt(server, t("stop"), () => call("server/stop", ref))],
    [state === "disabled", "enable", t("enable"), CirclePower, () => attempt(call("server/enable", ref))],
    [inFile && state !== "disabled", "disable", t("disable"), CircleOff, () => attempt(call("server/disable", ref))],
    [permitted, "logs", t("logs"), ScrollText, () => showServer(dir, server, "logs")],
    [inFile, "remove", common("remove"), Trash2, () => attempt(remove(dir, server))],
  ];
  return all
    .filter(([when]) => when)
    .map(([, verb, label, icon, run]) => ({ label, icon, run, slash: `${verb} ${name}`, danger: verb === "remove" }));
}

/** Asks first only where an agent would lose a call. */
function interrupt(server: api.Server, verb: string, run: () => Promise<unknown>) {
  if (total(server, "inFlight") === 0) return attempt(run());
  askToConfirm({ title: t("busyTitle", { name: server.name }), consequence: t("busyConsequence"), verb, run });
}

async function remove(dir: string, { name, source, file: from }: api.Server) {
  const { file, undo } = await call("config/remove", { dir, name, file: from, private: source === "private" });
  toast({
    text: t("removed", { name, file: shortPath(file) }),
    action: { label: common("undo"), run: () => attempt(call("config/restore", { undo })) },
  });
}
