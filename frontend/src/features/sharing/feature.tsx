import { SlidersHorizontal } from "lucide-react";
import type { Feature } from "@/store/features";
import { editChoices } from "./ChoicesDialog";
import { t } from "./strings";

export const feature: Feature = {
  serverCommands: (dir, server) => [
    server.source !== "host" && {
      label: t("command"),
      icon: SlidersHorizontal,
      slash: `set ${server.name}`,
      run: () => editChoices(dir, server),
    },
  ],
};
