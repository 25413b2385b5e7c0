import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { type api, call } from "@/api";
import { common } from "@/i18n/common";
import { findProject, useStatus } from "@/store/pool";
import { projectName } from "@/store/projects";
import { Button, Code, Dialog, FailureNotice, Field, Notice, Select, TextInput } from "@/ui";
import { t } from "./strings";

/** Asking for an address switches the endpoint on, so opening this dialog does not. */
export function AddressDialog({ dir }: { dir: string }) {
  const servers = useStatus((status) => findProject(status, dir)?.servers) ?? [];
  const [request, setRequest] = useState<api.URLRequest>({ dir });
  const address = useMutation({ mutationFn: () => call("url", request) });
  const revoke = useMutation({
    mutationFn: () => (address.data ? call("url/revoke", request) : call("url/revoke-all", {})),
    onSuccess: address.reset,
  });
  const change = (next: Partial<api.URLRequest>) => {
    setRequest({ ...request, ...next });
    address.reset();
    revoke.reset();
  };
  const names = [...new Set(servers.map(({ name }) => name))].map((name) => [name, name] as const);
  return (
    <Dialog
      title={t("title", { name: projectName(dir) })}
      description={t("description")}
      cancels={false}
      aside={
        <Button busy={revoke.isPending} onClick={() => revoke.mutate()}>
          {t(address.data ? "revoke" : "revokeAll")}
        </Button>
      }
      submit={{ label: t("show"), busy: address.isPending, run: address.mutate }}
    >
      <div className="columns">
        <Field label={common("server")}>
          <Select
            options={[["", t("allServers")], ...names]}
            value={request.server ?? ""}
            onChange={(server) => change({ server })}
          />
        </Field>
        <Field label={t("session")}>
          <TextInput value={request.session ?? ""} onChange={(session) => change({ session })} />
        </Field>
      </div>
      <FailureNotice error={address.error ?? revoke.error} />
      {address.data ? (
        <div className="field">
          <Code text={address.data.url} />
          <p className="hint">{t("secret")}</p>
        </div>
      ) : (
        revoke.isSuccess && <Notice tone="good" text={t("revoked", { count: revoke.data.revoked })} />
      )}
    </Dialog>
  );
}
