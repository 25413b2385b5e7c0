import "./editor.css";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { type api, call } from "@/api";
import { TrustDialog } from "@/features/trust/TrustDialog";
import { common } from "@/i18n/common";
import { toJson } from "@/lib/json";
import { baseName } from "@/lib/text";
import { closeDialog, openDialog } from "@/store/dialog";
import { findProject, shortPath, useStatus } from "@/store/pool";
import { attempt } from "@/store/toasts";
import { useLive } from "@/store/useLive";
import { useOperation } from "@/store/useOperation";
import { serverRef } from "@/store/view";
import { Button, Checkbox, Dialog, Field, Notice, Select, TextInput } from "@/ui";
import { Conflict } from "./Conflict";
import { EntryEditor } from "./EntryEditor";
import { Paste } from "./Paste";
import { type Edit, placeOf, request, saveEntry } from "./save";
import { t } from "./strings";
import { Trial } from "./Trial";
import { useDrafts } from "./useDrafts";

export function addServer(dir: string) {
  openDialog(<EditorDialog dir={dir} />);
}

/** Testing runs an entry and saving approves it, so one that the user has not approved goes to the trust prompt. */
export async function editServer(dir: string, server: api.Server) {
  if (server.source === "project") {
    const review = await attempt(call("trust/review", { dir }));
    if (!review) return;
    const unapproved = review.entries.some(({ name, approval }) => name === server.name && approval !== "approved");
    if (unapproved || server.state === "blocked") return openDialog(<TrustDialog dir={dir} />);
  }
  const written = (await attempt(call("config/inspect", serverRef(dir, server))))?.entry;
  if (written) openDialog(<EditorDialog dir={dir} editing={{ server, written }} />);
}

function EditorDialog({ dir, editing }: { dir: string; editing?: { server: api.Server; written: api.WrittenEntry } }) {
  /** The entry in the file that saving replaces. The daemon refuses if the file has another by then. */
  const [base, setBase] = useState(editing?.written);
  const original = base && { name: editing?.server.name ?? "", entry: toJson(base.common) };
  const { draft, pasted, shown, loads, change, load } = useDrafts(original);
  const [source, setSource] = useState(editing?.server.source ?? (dir ? "project" : "global"));
  const [keychain, setKeychain] = useState(true);
  const store = useLive("keychain", {}).data;
  const edit: Edit = {
    dir,
    name: draft.name.trim(),
    ...placeOf(source, base?.file),
    digest: base?.digest,
    entry: draft.entry,
    secrets: keychain ? "keychain" : "literal",
  };
  const taken = useStatus((status) =>
    findProject(status, source === "global" ? "" : dir)?.servers.some(
      (server) => server.name === edit.name && server.source === source,
    ),
  );
  const onDisk = useLive("config/inspect", serverRef(dir, editing?.server ?? draft), Boolean(editing)).data?.entry;
  const newer = onDisk?.file === base?.file && onDisk?.digest !== base?.digest ? onDisk : undefined;
  const trial = useOperation((tried: Edit, signal) => call("server/try", request(tried), signal));
  const save = useMutation({
    mutationFn: saveEntry,
    onSuccess: () => (pasted.length > 1 ? load(pasted.toSpliced(shown, 1)) : closeDialog()),
  });
  const resolve = (entry: api.WrittenEntry, keep: "mine" | "theirs") => {
    save.reset();
    setBase(entry);
    if (keep === "theirs") load([{ name: draft.name, entry: toJson(entry.common) }]);
  };
  const test = () => {
    save.reset();
    trial.mutate({ ...edit, digest: undefined, name: edit.name || "untitled" });
  };

  return (
    <Dialog
      wide
      title={editing ? t("editTitle", { name: draft.name }) : t("addTitle")}
      description={base && shortPath(base.file)}
      unsaved={draft.entry !== (original?.entry ?? "{}")}
      aside={
        <Checkbox value={keychain} onChange={setKeychain}>
          {t(store?.file ? "secretFile" : "keychain")}
        </Checkbox>
      }
      actions={
        <Button onClick={trial.isPending ? trial.cancel : test}>{t(trial.isPending ? "stopTest" : "test")}</Button>
      }
      submit={{ label: common("save"), busy: save.isPending, run: () => save.mutate(edit) }}
    >
      {base && newer && !save.isPending && <Conflict base={base} newer={newer} resolve={resolve} />}
      {!editing && <Paste drafts={pasted} shown={shown} load={load} />}
      {!editing && (
        <div className="columns">
          <Field label={t("name")} hint={taken ? t("replaces") : undefined}>
            <TextInput required value={draft.name} onChange={(name) => change({ name })} />
          </Field>
          <Destination dir={dir} source={source} onChange={setSource} />
        </div>
      )}
      <EntryEditor key={loads} initial={draft.entry} onChange={(entry) => change({ entry })} />
      {draft.hints?.map((hint) => (
        <Notice key={hint} text={hint} />
      ))}
      <Trial
        pending={trial.isPending}
        result={trial.variables?.entry === edit.entry ? trial.data : undefined}
        error={save.error ?? trial.error}
      />
    </Dialog>
  );
}

function Destination({ dir, source, onChange }: { dir: string; source: string; onChange: (source: string) => void }) {
  const places = [
    ["project", t("toProject", { name: baseName(dir) })],
    ["private", t("toPrivate", { name: baseName(dir) })],
    ["global", t("toGlobal")],
  ] as const;
  return (
    <Field label={t("saveTo")}>
      <Select options={dir ? places : places.slice(2)} value={source} onChange={onChange} />
    </Field>
  );
}
