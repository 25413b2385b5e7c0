import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { type api, call } from "@/api";
import { baseName, visible } from "@/lib/text";
import { closeDialog } from "@/store/dialog";
import { findProject, shortPath, useStatus } from "@/store/pool";
import { askToConfirm, Badge, Button, Checkbox, Dialog, Diff, FailureNotice, Loaded, Notice } from "@/ui";
import { t } from "./strings";

export function confirmUntrust(dir: string) {
  askToConfirm({
    title: t("revokeTitle", { name: baseName(dir) }),
    consequence: t("revokeConsequence"),
    verb: t("revoke"),
    run: () => call("trust/revoke", { dir }),
  });
}

const awaits = ({ approval }: api.TrustEntry) => approval !== "approved";

export function TrustDialog({ dir }: { dir: string }) {
  const [always, setAlways] = useState(false);
  const review = useQuery({ queryKey: ["trust", dir], queryFn: () => call("trust/review", { dir }) });
  const grant = useMutation({
    mutationFn: (digest: string) => call("trust/grant", { dir, digest, always }),
    onSuccess: closeDialog,
  });
  const problems = useStatus((status) => findProject(status, dir)?.problems) ?? [];
  const faults = problems.filter(({ server, warning }) => !server && !warning);
  const shown = review.data;
  const pending = shown && (!shown.trusted || shown.entries.some(awaits));
  const title = !shown?.trusted ? "ask" : pending ? "askChanges" : "settled";

  const approve = shown && (pending || always) && (
    <Button kind="primary" busy={grant.isPending} onClick={() => grant.mutate(shown.digest)}>
      {t(title === "askChanges" ? "approve" : "trust")}
    </Button>
  );
  return (
    <Dialog
      wide
      title={t(title, { name: visible(baseName(dir)) })}
      description={t("explain")}
      actions={approve}
      aside={
        <>
          {shown && !shown.always && (
            <Checkbox value={always} onChange={setAlways}>
              {t("always")}
            </Checkbox>
          )}
          <span className="grow" />
          {title === "settled" && <Button onClick={() => confirmUntrust(dir)}>{t("revoke")}</Button>}
        </>
      }
    >
      <FailureNotice error={grant.error} />
      <Loaded query={review}>
        {({ entries, always: folder }) => (
          <>
            {folder && <Notice text={t("alwaysIn", { folder: shortPath(folder) })} />}
            {faults.map(({ file, message }) => (
              <Notice key={file} tone="warning" text={t("unread", { file: shortPath(file) })} detail={message} />
            ))}
            {entries.length + faults.length === 0 && <Notice text={t("noEntries")} />}
            {[...entries.filter(awaits), ...entries.filter((entry) => !awaits(entry))].map((entry) => (
              <Entry key={`${entry.file} ${entry.name}`} entry={entry} folded={Boolean(pending) && !awaits(entry)} />
            ))}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

function Entry({ entry, folded }: { entry: api.TrustEntry; folded: boolean }) {
  return (
    <div className="field">
      <div className="row">
        <h3 className="clip">{entry.name}</h3>
        <Badge tone={awaits(entry) ? "warning" : "good"}>{t.word("approval", entry.approval)}</Badge>
        <span className="grow hint number clip">{`${shortPath(entry.file)}:${entry.line}`}</span>
      </div>
      <p className="mono paragraphs">{entry.target}</p>
      {!folded && <Diff before={entry.previous || entry.text} after={entry.text} />}
    </div>
  );
}
