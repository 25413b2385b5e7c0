import { Pencil, Plus } from "lucide-react";
import type { Feature, RemedyProps } from "@/store/features";
import { findProject, usePool } from "@/store/pool";
import { findServer, showProject } from "@/store/view";
import { addServer, editServer } from "./EditorDialog";
import { t } from "./strings";

function mend({ server }: RemedyProps) {
  const row = findServer(findProject(usePool.getState().status, server.dir), server);
  return row && row.source !== "host" ? editServer(server.dir, row) : showProject(server.dir);
}

export const feature: Feature = {
  commands: (dir) => [{ label: t("addCommand"), icon: Plus, slash: "add", run: () => addServer(dir) }],
  serverCommands: (dir, server) => [
    server.source !== "host" && {
      label: t("editCommand"),
      icon: Pencil,
      slash: `edit ${server.name}`,
      run: () => editServer(dir, server),
    },
  ],
  remedies: { edit: { label: ({ server }) => t(server.name ? "edit" : "show"), run: mend } },
};
