import { KeyRound, LogIn, LogOut } from "lucide-react";
import { type api, call } from "@/api";
import { openDialog } from "@/store/dialog";
import type { Feature } from "@/store/features";
import { attempt, toast } from "@/store/toasts";
import { serverRef } from "@/store/view";
import { SecretDialog } from "./SecretDialog";
import { SignInDialog } from "./SignInDialog";
import { t } from "./strings";

const signIn = (server: api.ServerRef) => openDialog(<SignInDialog server={server} />);

const askSecret = (server: api.ServerRef, id?: string) => openDialog(<SecretDialog server={server} id={id} />);

async function signOut(server: api.ServerRef) {
  toast({ text: (await call("logout", server)).message });
  // A sleeping server would read as ready. Its row shows how this goes.
  await call("server/start", server).catch(() => {});
}

export const feature: Feature = {
  serverCommands: (dir, server) => {
    const ref = serverRef(dir, server);
    const { name, state, action } = server;
    const signsIn = state !== "disabled" && state !== "blocked" && server.transport !== "stdio";
    return [
      signsIn && { label: t("signInCommand"), icon: LogIn, slash: `login ${name}`, run: () => signIn(ref) },
      signsIn &&
        state !== "needs-login" && {
          label: t("signOut"),
          icon: LogOut,
          slash: `logout ${name}`,
          run: () => attempt(signOut(ref)),
        },
      server.source !== "host" && {
        label: t("manageSecrets"),
        icon: KeyRound,
        slash: `secret ${name}`,
        run: () => askSecret(ref, action?.secret),
      },
    ];
  },
  remedies: {
    login: { label: () => t("signIn"), run: ({ server }) => signIn(server) },
    "set-secret": { label: () => t("enterSecret"), run: ({ server, action }) => askSecret(server, action.secret) },
  },
};
