import { ExternalLink } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type api, openPage } from "@/api";
import { Button, Field, Prose, TextInput } from "@/ui";
import { t } from "./strings";

export type Way = Pick<api.LoginRequest, "method" | "token" | "clientId" | "clientSecret" | "callbackUrl">;

/** The ways to sign in where no client is registered, best first. */
export function Choose({ progress, onChoose }: { progress: api.LoginProgress; onChoose: (way: Way) => void }) {
  const { choices = [], steps = [], url, tokenUrl } = progress;
  const ways: Record<string, ReactNode> = {
    token: <AskToken page={tokenUrl} onChoose={onChoose} />,
    device: (
      <details>
        <summary>{t("ownApp")}</summary>
        <div className="stack">
          <ol className="steps">
            {steps.map((step) => (
              <li key={step}>
                <p className="selectable">
                  <Prose text={step} />
                </p>
              </li>
            ))}
          </ol>
          <Ask
            label={t("clientId")}
            verb={t("useApp")}
            onAnswer={(clientId) => onChoose({ method: "device", clientId })}
          >
            {url && <PageLink address={url} label={t("register")} />}
          </Ask>
        </div>
      </details>
    ),
  };
  return choices.map((method) => (
    <div key={method} className="way">
      {ways[method] ?? <Button onClick={() => onChoose({ method })}>{t.word("method", method)}</Button>}
    </div>
  ));
}

/** `page` is where a token can be made. */
export function AskToken({ page, onChoose }: { page?: string; onChoose: (way: Way) => void }) {
  return (
    <Ask
      label={t("token")}
      verb={t("useToken")}
      type="password"
      onAnswer={(token) => onChoose({ method: "token", token })}
    >
      {page && <PageLink address={page} label={t("makeToken")} />}
    </Ask>
  );
}

function PageLink({ address, label }: { address: string; label: string }) {
  return (
    <Button small kind="quiet" icon={ExternalLink} title={address} onClick={() => openPage(address)}>
      {label}
    </Button>
  );
}

interface AskProps {
  label: string;
  verb: string;
  type?: "password";
  onAnswer: (answer: string) => void;
  children?: ReactNode;
}

function Ask({ label, verb, type, onAnswer, children }: AskProps) {
  const [text, setText] = useState("");
  const submit = () => text.trim() && onAnswer(text.trim());
  return (
    <Field label={label}>
      <div className="row">
        <TextInput type={type} value={text} onChange={setText} onKeyDown={({ key }) => key === "Enter" && submit()} />
        <Button disabled={!text.trim()} onClick={submit}>
          {verb}
        </Button>
      </div>
      {children}
    </Field>
  );
}
