import { ShieldCheck, ShieldOff } from "lucide-react";
import { openDialog } from "@/store/dialog";
import type { Feature } from "@/store/features";
import { t } from "./strings";
import { confirmUntrust, TrustDialog } from "./TrustDialog";

const review = (dir: string) => openDialog(<TrustDialog dir={dir} />);

export const feature: Feature = {
  projectCommands: (dir) => [
    dir !== "" && { label: t("reviewCommand"), icon: ShieldCheck, slash: "trust", run: () => review(dir) },
    dir !== "" && { label: t("revokeCommand"), icon: ShieldOff, slash: "untrust", run: () => confirmUntrust(dir) },
  ],
  remedies: {
    trust: { label: () => t("review"), run: ({ server }) => review(server.dir) },
  },
};
