import { openDialog } from "@/store/dialog";
import type { Feature } from "@/store/features";
import { t } from "./strings";
import { ToolReviewDialog } from "./ToolReviewDialog";

export const feature: Feature = {
  remedies: {
    "review-tools": {
      label: () => t("reviewTools"),
      run: ({ server }) => openDialog(<ToolReviewDialog server={server} />),
    },
  },
};
