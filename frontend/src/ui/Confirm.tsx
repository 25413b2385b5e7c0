import { useMutation } from "@tanstack/react-query";
import { closeDialog, openDialog } from "@/store/dialog";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { FailureNotice } from "./Notice";

interface Props {
  title: string;
  consequence: string;
  verb: string;
  run: () => Promise<unknown>;
}

/** Asks before something that cannot be undone. */
export const askToConfirm = (props: Props) => openDialog(<Confirm {...props} />);

function Confirm({ title, consequence, verb, run }: Props) {
  const action = useMutation({ mutationFn: run });
  return (
    <Dialog
      title={title}
      description={consequence}
      actions={
        <Button
          kind="danger"
          busy={action.isPending}
          onClick={() => action.mutate(undefined, { onSuccess: closeDialog })}
        >
          {verb}
        </Button>
      }
    >
      {action.error && <FailureNotice error={action.error} />}
    </Dialog>
  );
}
