import { useEffect, useRef, useState } from "react";
import { type api, call } from "@/api";
import { toJson } from "@/lib/json";
import { Button, FailureNotice, Field, Segmented, TextArea } from "@/ui";
import { github } from "./entry";
import { t } from "./strings";
import type { Draft } from "./useDrafts";

const typingPauseMs = 200;

interface Props {
  drafts: Draft[];
  shown: number;
  load: (drafts: Draft[], index?: number) => void;
}

/** Fills the form from whatever is pasted. */
export function Paste({ drafts, shown, load }: Props) {
  const [text, setText] = useState("");
  const [error, setError] = useState<unknown>();
  const loaded = useRef("");
  useEffect(() => {
    if (!text.trim()) {
      setError(undefined);
      loaded.current = "";
      return;
    }
    let current = true;
    // A line break or a space changes no server, and must not undo what was typed into the form since.
    const take = (found: api.Draft[]) => {
      if (!current) return;
      setError(undefined);
      if (toJson(found) === loaded.current) return;
      loaded.current = toJson(found);
      load(found.map((draft) => ({ ...draft, entry: toJson(draft.entry) })));
    };
    const parse = () => call("config/snippet", { text }).then(take, (cause: unknown) => current && setError(cause));
    const timer = setTimeout(parse, typingPauseMs);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [text, load]);

  return (
    <div className="paste stack">
      <Field label={t("paste")}>
        <TextArea data-autofocus rows={2} placeholder={t("pasteExample")} value={text} onChange={setText} />
      </Field>
      <Button small kind="quiet" onClick={() => load([{ name: "github", entry: toJson(github) }])}>
        {t("github")}
      </Button>
      <FailureNotice error={error} />
      {drafts.length > 1 && (
        <Segmented
          label={t("found")}
          options={drafts.map(({ name }, index) => [String(index), name])}
          value={String(shown)}
          onChange={(index) => load(drafts, Number(index))}
        />
      )}
    </div>
  );
}
