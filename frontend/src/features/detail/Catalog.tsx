import { useMutation } from "@tanstack/react-query";
import { CircleDashed, PackageOpen } from "lucide-react";
import type { ReactNode } from "react";
import { type api, call } from "@/api";
import { stateWord } from "@/features/servers/State";
import { useStatus } from "@/store/pool";
import { useLive } from "@/store/useLive";
import { type ServerProps, serverRef } from "@/store/view";
import { Button, Empty, FailureNotice, Remedy, Waiting } from "@/ui";
import { t } from "./strings";

interface Props extends ServerProps {
  kind: "tools" | "prompts" | "resources";
  children: (catalog: api.Catalog) => ReactNode;
}

export const offered = (catalog: api.Catalog, kind: Props["kind"]) =>
  kind === "resources" ? [...catalog.resources, ...catalog.resourceTemplates] : catalog[kind];

/** A global server is listed in the projects that use it, so Global shows what it offers in one of those. */
function listedIn({ projects }: api.Status, dir: string, { name, file }: api.Server) {
  const lists = (row: api.Server) => row.name === name && row.file === file && row.tools > 0;
  return dir || (projects.find(({ servers }) => servers.some(lists))?.project ?? "");
}

/** Shows what a server offers, from the cache: looking starts nothing. */
export function Catalog({ dir, server, kind, children }: Props) {
  const ref = serverRef(dir, server);
  const { data, error } = useLive("server/catalog", {
    ...ref,
    dir: useStatus((status) => listedIn(status, dir, server)),
  });
  const connect = useMutation({ mutationFn: () => call("server/catalog", { ...ref, connect: true }) });

  if (data?.known && offered(data, kind).length > 0) return children(data);
  if (data?.known) return <Empty icon={PackageOpen} title={t(`none.${kind}`)} hint={t("noneHint")} />;
  if (server.action && server.state !== "failed") {
    return (
      <Empty icon={CircleDashed} title={stateWord(server.state)} hint={t("unknownHint")}>
        <Remedy action={server.action} server={ref} />
      </Empty>
    );
  }
  if (error) return <FailureNotice error={error} />;
  if (!data || server.state === "connecting") return <Waiting />;
  return (
    <Empty icon={CircleDashed} title={t("unknown")} hint={connect.error?.message ?? t("unknownHint")}>
      <Button busy={connect.isPending} onClick={() => connect.mutate()}>
        {t("connect")}
      </Button>
    </Empty>
  );
}
