import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { type api, call } from "@/api";
import { keychainNote } from "@/features/signin/keychain";
import { SignInDialog } from "@/features/signin/SignInDialog";
import { ToolChanges } from "@/features/tools/ToolChanges";
import { visible } from "@/lib/text";
import { closeDialog, openDialog } from "@/store/dialog";
import { refetchAll } from "@/store/queries";
import { toast } from "@/store/toasts";
import { useOperation } from "@/store/useOperation";
import { showServer } from "@/store/view";
import { Checkbox, Dialog, Diff, FailureNotice, Notice, Waiting } from "@/ui";
import { InstallForm } from "./InstallForm";
import { t } from "./strings";

function finish(dir: string, { name, version, tools, needsLogin, keychain }: api.InstallResult) {
  refetchAll();
  showServer(dir, { name });
  const detail = [!needsLogin && t("works", { count: tools.length }), keychainNote(keychain)].filter(Boolean).join(" ");
  toast({ text: t("saved", { name, version }), detail });
  if (needsLogin) openDialog(<SignInDialog server={{ dir, name }} />);
  else closeDialog();
}

/** Installs a server, or moves an installed one to another version. Closing it cancels the trial. */
export function InstallDialog({ start }: { start: api.InstallRequest }) {
  const [request, setRequest] = useState(start);
  const planned = useQuery({
    queryKey: ["install", request],
    queryFn: ({ signal }) => call("install/plan", request, signal),
  });
  // The form stays while a value that is half typed has no plan.
  const [plan, setPlan] = useState<api.InstallPlan>();
  if (planned.data && planned.data !== plan) setPlan(planned.data);
  const [agreedTo, setAgreedTo] = useState("");
  const risks = plan?.risks.join("\n") ?? "";
  const run = useOperation(async (input: api.InstallRequest, signal) => {
    const result = await call("install/run", input, signal);
    if (!input.tryOnly) finish(input.dir, result);
    return result;
  });
  // An update is tried first, so that the user sees how its tools differ.
  const tried = run.isSuccess && run.variables.digest === plan?.digest ? run.data : undefined;
  const step = !start.update ? "install" : !tried ? "compare" : start.rollback ? "rollback" : "update";
  const ready = planned.isSuccess && !plan?.obstacle;
  const submit = () =>
    ready &&
    run.mutate({ ...request, digest: plan?.digest, allowRisks: agreedTo === risks, tryOnly: step === "compare" });
  const { name = start.name, version, publisher, repository, statusMessage } = plan?.listing ?? {};

  return (
    <Dialog
      wide
      title={visible(start.update ? t("title.update", { name: start.update, version }) : t("title.install", { name }))}
      description={visible([version, publisher, repository].filter(Boolean).join(" · "))}
      unsaved={Object.values(request.values ?? {}).some(Boolean)}
      submit={{
        label: t(`verb.${step}`),
        busy: run.isPending,
        disabled: !ready || (agreedTo !== risks && risks !== ""),
        run: submit,
      }}
    >
      {plan?.listing.deprecated && (
        <Notice tone="warning" text={t("deprecated")} detail={visible(statusMessage ?? "")} />
      )}
      {plan && (
        <fieldset className="stack" disabled={run.isPending}>
          <InstallForm plan={plan} request={request} onChange={(change) => setRequest({ ...request, ...change })} />
          <div className="field">
            <h3>{t("runs")}</h3>
            <Diff before={plan.before || plan.runs} after={plan.runs} />
          </div>
          {risks && (
            <>
              <Notice tone="warning" text={t("risks")} detail={risks} />
              <Checkbox value={agreedTo === risks} onChange={(on) => setAgreedTo(on ? risks : "")}>
                {t("allowRisks")}
              </Checkbox>
            </>
          )}
          <Access
            plan={plan}
            on={request.sandbox ?? plan.sandbox}
            onChange={(sandbox) => setRequest({ ...request, sandbox })}
          />
        </fieldset>
      )}
      {tried && start.update && <Changes diff={tried.changes} />}
      <div className="trial">
        {(run.isPending || (!plan && planned.isPending)) && <Waiting text={run.isPending ? t("trying") : undefined} />}
        {plan?.obstacle && <Notice tone="bad" text={plan.obstacle.message} detail={plan.obstacle.fix} />}
        <FailureNotice error={planned.error ?? run.error} />
      </div>
    </Dialog>
  );
}

function Access({ plan, on, onChange }: { plan: api.InstallPlan; on: boolean; onChange: (on: boolean) => void }) {
  return (
    <div className="field">
      <h3>{t("access")}</h3>
      {plan.canSandbox && (
        <Checkbox value={on} onChange={onChange}>
          {t("confine")}
        </Checkbox>
      )}
      <ul className="access dim">
        {plan.access.map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
    </div>
  );
}

function Changes({ diff }: { diff?: api.ToolsDiff }) {
  if (!diff) return <Notice tone="warning" text={t("uncompared")} />;
  const { changed, removed } = diff;
  return (
    <div className="stack" ref={(box) => box?.scrollIntoView({ block: "nearest" })}>
      {changed.length + removed.length === 0 && <Notice tone="good" text={t("sameTools")} />}
      {removed.length > 0 && <Notice tone="warning" text={t("removedTools", { tools: visible(removed.join(", ")) })} />}
      <ToolChanges changes={changed} />
    </div>
  );
}
