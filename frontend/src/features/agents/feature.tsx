import { Bot, Cable } from "lucide-react";
import { common } from "@/i18n/common";
import { openDialog } from "@/store/dialog";
import type { Feature } from "@/store/features";
import { setPreferences, usePreferences } from "@/store/preferences";
import { AgentsView, leaveCommand } from "./AgentsView";
import { FirstRun } from "./FirstRun";
import { PlanDialog } from "./PlanDialog";
import { t } from "./strings";

function Banner() {
  const done = usePreferences(({ firstRunDone }) => firstRunDone);
  return !done && <FirstRun onDone={() => setPreferences({ firstRunDone: true })} />;
}

const adopt = (dir: string) => openDialog(<PlanDialog step="adopt" dir={dir} />);

export const feature: Feature = {
  page: { name: "agents", order: 30, icon: Bot, label: () => common("agents"), View: AgentsView },
  commands: (dir) => [
    { label: t("adoptAll"), context: t("adoptContext"), icon: Cable, slash: "adopt", run: () => adopt(dir) },
    leaveCommand(dir),
  ],
  remedies: {
    adopt: { label: () => t("review"), run: ({ server }) => adopt(server.dir) },
  },
  Banner,
};
