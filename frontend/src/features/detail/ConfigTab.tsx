import { Pencil } from "lucide-react";
import type { ComponentProps } from "react";
import { editServer } from "@/features/editor/EditorDialog";
import { formatCompact } from "@/i18n/format";
import { shortPath } from "@/store/pool";
import { useLive } from "@/store/useLive";
import { type ServerProps, serverRef } from "@/store/view";
import { Badge, Button, Code, Facts, Loaded, Notice } from "@/ui";
import { t } from "./strings";

export function ConfigTab({ dir, server }: ServerProps) {
  return (
    <div className="config scroll padded">
      <div className="stack">
        {server.source === "host" ? <Notice text={t("hostEntry")} /> : <Entries dir={dir} server={server} />}
      </div>
      <About dir={dir} server={server} />
    </div>
  );
}

function Entries({ dir, server }: ServerProps) {
  const entries = useLive("config/inspect", serverRef(dir, server));
  return (
    <Loaded query={entries}>
      {({ entry, hidden }) =>
        [entry, ...hidden].map(({ file, line, text }, index) => (
          <div key={file} className="field">
            <div className="row">
              <code className="clip">{`${shortPath(file)}:${line}`}</code>
              {index > 0 && <Badge>{t("hidden")}</Badge>}
              {index === 0 && hidden.length > 0 && server.state !== "blocked" && (
                <Badge tone="good">{t("inEffect")}</Badge>
              )}
              <span className="grow" />
              {index === 0 && (
                <Button small kind="quiet" icon={Pencil} onClick={() => editServer(dir, server)}>
                  {t("edit")}
                </Button>
              )}
            </div>
            <Code text={text} />
          </div>
        ))
      }
    </Loaded>
  );
}

function About({ dir, server }: ServerProps) {
  const ref = serverRef(dir, server);
  const { data: signIn } = useLive("login/status", ref, server.transport !== "stdio");
  const facts: ComponentProps<typeof Facts>["facts"] = [
    [t("runs"), server.target],
    [t("version"), server.version && t(server.floating ? "floating" : "exact", { version: server.version })],
    [t("transport"), server.transport],
    [t("startup"), t.word("startup", server.startup)],
    [t("sandbox"), server.transport === "stdio" && t(server.confined ? "confined" : "unconfined")],
    [t("limit"), server.maxConcurrentCalls],
    [t("context"), server.contextTokens > 0 && t("tokens", { tokens: formatCompact(server.contextTokens) })],
    [t("signIn"), signIn && (signIn.signedIn ? [t("signedIn"), ...(signIn.scopes ?? [])].join(" · ") : t("signedOut"))],
    [t("wantedScopes"), signIn?.wantedScopes?.length && t("signInAgain", { scopes: signIn.wantedScopes.join(", ") })],
  ];
  return <Facts facts={facts} />;
}
