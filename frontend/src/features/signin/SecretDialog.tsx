import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { type api, call } from "@/api";
import { common } from "@/i18n/common";
import { closeDialog } from "@/store/dialog";
import { toast } from "@/store/toasts";
import { useLive } from "@/store/useLive";
import { askToConfirm, Button, Dialog, FailureNotice, Field, TextInput } from "@/ui";
import { keychainNote } from "./keychain";
import { t } from "./strings";

function confirmRemoval(server: api.ServerRef, id: string) {
  const remove = async () => {
    await call("secret/remove", { ...server, id });
    toast({ text: t("removed", { id }) });
  };
  askToConfirm({
    title: t("removeTitle", { id, name: server.name }),
    consequence: t("removeConsequence"),
    verb: common("remove"),
    run: remove,
  });
}

/** `id` is the secret that is missing. Without one, the user names the secret to replace or remove. */
export function SecretDialog({ server, id: missing }: { server: api.ServerRef; id?: string }) {
  const [id, setId] = useState(missing ?? "");
  const [value, setValue] = useState("");
  const keychain = useLive("keychain", {}).data;
  const store = useMutation({
    mutationFn: () => call("secret/set", { ...server, id, value }),
    onSuccess: (kept) => {
      toast({ text: t("stored", { id }), detail: keychainNote(kept) });
      closeDialog();
    },
  });
  return (
    <Dialog
      title={t("secretTitle", { name: server.name })}
      description={keychain && (keychainNote(keychain) || t("secretHint"))}
      aside={
        !missing && (
          <Button disabled={!id} onClick={() => confirmRemoval(server, id)}>
            {common("remove")}
          </Button>
        )
      }
      submit={{ label: common("save"), busy: store.isPending, run: store.mutate }}
    >
      {!missing && (
        <Field label={t("secretId")} hint={t("secretIdHint")}>
          <TextInput required data-autofocus value={id} onChange={setId} />
        </Field>
      )}
      <Field label={missing ? t("secretValue", { id }) : t("value")}>
        <TextInput required data-autofocus type="password" value={value} onChange={setValue} />
      </Field>
      <FailureNotice error={store.error} />
    </Dialog>
  );
}
