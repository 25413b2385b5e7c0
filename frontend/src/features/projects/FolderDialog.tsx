import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { closeDialog } from "@/store/dialog";
import { Dialog, FailureNotice, Field, TextInput } from "@/ui";
import { t } from "./strings";

/** Stands in for the system's folder dialog, which would show the wrong machine's folders in a browser. */
export function FolderDialog({ open }: { open: (dir: string) => Promise<void> }) {
  const [dir, setDir] = useState("");
  const opening = useMutation({ mutationFn: open, onSuccess: closeDialog });
  return (
    <Dialog
      title={t("openTitle")}
      submit={{ label: t("open"), busy: opening.isPending, run: () => opening.mutate(dir.trim()) }}
    >
      <Field label={t("folder")} hint={t("folderHint")}>
        <TextInput required data-autofocus placeholder="~/code/api" value={dir} onChange={setDir} />
      </Field>
      <FailureNotice error={opening.error} />
    </Dialog>
  );
}
