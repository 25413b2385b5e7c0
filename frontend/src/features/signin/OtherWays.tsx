import { useState } from "react";
import { Button, Field, TextInput } from "@/ui";
import { AskToken, type Way } from "./Choose";
import { t } from "./strings";

/** What any server may take in place of the usual sign-in. It opens by itself when that has failed. */
export function OtherWays({ open, onChoose }: { open: boolean; onChoose: (way: Way) => void }) {
  const [shown, setShown] = useState(false);
  return (
    <details className="other-ways" open={open || shown} onToggle={(event) => setShown(event.currentTarget.open)}>
      <summary>{t("otherWays")}</summary>
      <div className="stack">
        <AskToken onChoose={onChoose} />
        <OwnApp onChoose={onChoose} />
      </div>
    </details>
  );
}

function OwnApp({ onChoose }: { onChoose: (way: Way) => void }) {
  const [app, setApp] = useState({ clientId: "", clientSecret: "", callbackUrl: "" });
  const bind = (key: keyof typeof app) => ({
    value: app[key],
    onChange: (value: string) => setApp({ ...app, [key]: value.trim() }),
  });
  return (
    <div className="way stack">
      <div className="own-app">
        <Field label={t("clientId")} hint={t("clientIdHint")}>
          <TextInput {...bind("clientId")} />
        </Field>
        <Field label={t("clientSecret")} hint={t("clientSecretHint")}>
          <TextInput type="password" {...bind("clientSecret")} />
        </Field>
      </div>
      <Field label={t("callback")}>
        <TextInput placeholder="http://127.0.0.1/callback" {...bind("callbackUrl")} />
      </Field>
      <div className="row">
        <Button disabled={!app.clientId} onClick={() => onChoose(app)}>
          {t("withApp")}
        </Button>
        <Button
          title={t("asAppHint")}
          disabled={!app.clientId || !app.clientSecret}
          onClick={() => onChoose({ ...app, method: "client-credentials" })}
        >
          {t("asApp")}
        </Button>
      </div>
    </div>
  );
}
