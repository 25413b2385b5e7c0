import { useMutation } from "@tanstack/react-query";
import { type api, call } from "@/api";
import { formatBytes } from "@/i18n/format";
import { closeDialog, openDialog } from "@/store/dialog";
import { type ServerProps, serverRef } from "@/store/view";
import { Button, Dialog, FailureNotice, Notice } from "@/ui";
import { editChoices } from "./ChoicesDialog";
import { t } from "./strings";

/** Why a server runs as it does, and what keeps its sessions apart. */
export function WhyShared({ dir, server }: ServerProps) {
  const { whyText, splitBy, source } = server;
  const how = server.scope === "session" ? "session" : server.acrossProjects ? "all" : "project";
  const change = source !== "host" && (
    <Button small onClick={() => editChoices(dir, server)}>
      {t("command")}
    </Button>
  );
  return (
    <div className="padded field">
      <Notice
        text={t("because", { how: t(`sharing.${how}`), why: whyText })}
        detail={splitBy && t("splitBy", { names: splitBy.join(", ") })}
        action={change}
      />
      <ShareOffer dir={dir} server={server} />
    </div>
  );
}

export function ShareOffer({ dir, server }: ServerProps) {
  const { name, share } = server;
  if (!share) return null;
  const review = () => openDialog(<ShareDialog dir={dir} server={server} offer={share} />);
  return (
    <Notice
      text={t(`offer.${reach(share)}`, { name, size: formatBytes(share.savesBytes) })}
      action={
        <Button small onClick={review}>
          {t("shareCommand")}
        </Button>
      }
    />
  );
}

const reach = ({ choices }: api.ShareOffer) => (choices.acrossProjects === true ? "all" : "project");

function ShareDialog({ dir, server, offer }: ServerProps & { offer: api.ShareOffer }) {
  const share = useMutation({
    mutationFn: () => call("config/set", { ...serverRef(dir, server), choices: offer.choices }),
    onSuccess: closeDialog,
  });
  return (
    <Dialog
      title={t("shareTitle", { name: server.name })}
      description={t(`hint.${reach(offer)}`)}
      actions={
        <Button kind="primary" busy={share.isPending} onClick={() => share.mutate()}>
          {t("share", { size: formatBytes(offer.savesBytes) })}
        </Button>
      }
    >
      <p className="dim">{t("shareRestarts")}</p>
      <FailureNotice error={share.error} />
    </Dialog>
  );
}
