import { Power } from "lucide-react";
import { call } from "@/api";
import type { Command } from "@/store/features";
import { askToConfirm } from "@/ui";
import { t } from "./strings";

export const quitCommand = (): Command => ({
  label: t("quitCommand"),
  icon: Power,
  slash: "quit",
  run: () =>
    askToConfirm({
      title: t("quitTitle"),
      consequence: t("quitConsequence"),
      verb: t("quitVerb"),
      run: () => call("panel/quit", {}),
    }),
});
