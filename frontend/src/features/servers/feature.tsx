import { call } from "@/api";
import type { Feature } from "@/store/features";
import { attempt } from "@/store/toasts";
import { showServer } from "@/store/view";
import { lifeCommands } from "./commands";
import { t } from "./strings";

export const feature: Feature = {
  order: -1,
  serverCommands: lifeCommands,
  remedies: {
    enable: { label: () => t("enable"), run: ({ server }) => attempt(call("server/enable", server)) },
    logs: { label: () => t("logs"), run: ({ server }) => showServer(server.dir, server, "logs") },
  },
};
