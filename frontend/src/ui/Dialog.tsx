import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { Fragment, type ReactNode, useEffect, useRef, useState } from "react";
import { common } from "@/i18n/common";
import { closeDialog, useDialog } from "@/store/dialog";
import { Button, IconButton } from "./Button";
import { keepFocus } from "./keepFocus";

export function DialogHost() {
  const { dialog, opening } = useDialog();
  return <Fragment key={opening}>{dialog}</Fragment>;
}

function restoreFocus(event: Event) {
  event.preventDefault();
  const { dialog, opener } = useDialog.getState();
  if (dialog || document.activeElement !== document.body) return; // what it led to has taken the focus
  if (opener instanceof HTMLElement) opener.focus();
  keepFocus();
}

// A dialog starts on its field or on itself, never on a button: a stray Enter must not approve anything.
function focusField(event: Event) {
  event.preventDefault();
  if (!(event.target instanceof HTMLElement)) return;
  (event.target.querySelector<HTMLElement>("[data-autofocus]") ?? event.target).focus();
}

interface ModalProps {
  className: string;
  /** Whether a click beside it closes it. It should not where that would lose typed text. */
  light?: boolean;
  onEscapeKeyDown?: (event: KeyboardEvent) => void;
  children: ReactNode;
}

/** The bare frame of a dialog. Its children include a `ModalTitle`. */
export function Modal({ className, light, onEscapeKeyDown, children }: ModalProps) {
  return (
    <Radix.Root open onOpenChange={closeDialog}>
      <Radix.Portal>
        <Radix.Overlay className="overlay" />
        <Radix.Content
          className={`modal ${className}`}
          aria-describedby={undefined}
          onEscapeKeyDown={onEscapeKeyDown}
          onOpenAutoFocus={focusField}
          onCloseAutoFocus={restoreFocus}
          onInteractOutside={(event) => light || event.preventDefault()}
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export const ModalTitle = Radix.Title;

interface DialogProps {
  title: string;
  description?: ReactNode;
  wide?: boolean;
  /** The left of the footer. */
  aside?: ReactNode;
  /** The buttons after Cancel. */
  actions?: ReactNode;
  /** The last button, which Enter in a field presses too. */
  submit?: { label: string; busy: boolean; disabled?: boolean; run: () => void };
  /** Whether closing gives something up: its button then says Cancel, and a click beside it does nothing. */
  cancels?: boolean;
  /** Whether it holds an edit. Escape then asks before it closes. */
  unsaved?: boolean;
  children?: ReactNode;
}

export function Dialog({
  title,
  description,
  wide,
  aside,
  actions,
  submit,
  cancels = Boolean(actions || submit),
  unsaved = false,
  children,
}: DialogProps) {
  const cancel = useRef<HTMLButtonElement>(null);
  const [asking, setAsking] = useState(false);
  const askFirst = (event: KeyboardEvent) => {
    if (!unsaved || asking) return;
    event.preventDefault();
    setAsking(true);
    cancel.current?.focus();
  };
  useEffect(() => {
    if (!unsaved) return;
    const warn = (event: BeforeUnloadEvent) => event.preventDefault();
    addEventListener("beforeunload", warn);
    useDialog.setState({ unsaved });
    return () => {
      removeEventListener("beforeunload", warn);
      useDialog.setState({ unsaved: false });
    };
  }, [unsaved]);
  return (
    <Modal className={wide ? "dialog wide" : "dialog"} light={!cancels} onEscapeKeyDown={askFirst}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          submit?.run();
        }}
      >
        <div className="dialog-head">
          <div className="grow">
            <ModalTitle>{title}</ModalTitle>
            {description && <p className="dim">{description}</p>}
          </div>
          <IconButton icon={X} label={common("close")} onClick={closeDialog} tabIndex={-1} aria-hidden />
        </div>
        {children && (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
          <div className="dialog-body stack" tabIndex={0}>
            {children}
          </div>
        )}
        <div className="dialog-foot">
          <div className="grow row">{aside}</div>
          <Button ref={cancel} kind={asking ? "danger" : "plain"} onClick={closeDialog} onBlur={() => setAsking(false)}>
            {common(asking ? "discard" : cancels ? "cancel" : "close")}
          </Button>
          {actions}
          {submit && (
            <Button type="submit" kind="primary" busy={submit.busy} disabled={submit.disabled}>
              {submit.label}
            </Button>
          )}
        </div>
      </form>
    </Modal>
  );
}
