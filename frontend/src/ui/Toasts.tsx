import { X } from "lucide-react";
import { useEffect, useRef } from "react";
import { common } from "@/i18n/common";
import { dismissToast, type Toast, useToasts } from "@/store/toasts";
import { Button, IconButton } from "./Button";
import { FixButton } from "./FixButton";
import { Report } from "./Notice";

export function Toasts() {
  const { toasts } = useToasts();
  const region = useRef<HTMLElement>(null);
  useEffect(() => {
    const focusOnF8 = ({ key }: KeyboardEvent) => key === "F8" && region.current?.querySelector("button")?.focus();
    addEventListener("keydown", focusOnF8);
    return () => removeEventListener("keydown", focusOnF8);
  }, []);
  return (
    <section ref={region} className="toasts" aria-label={`${common("notification")} (F8)`} aria-live="polite">
      {toasts.map((toast) => (
        <Shown key={toast.id} {...toast} />
      ))}
    </section>
  );
}

function Shown({ id, text, detail, dir, failed, action }: Toast & { id: number }) {
  const box = useRef<HTMLDivElement>(null);
  const lifeMs = failed || action || detail ? 12_000 : 4000;
  useEffect(() => {
    // It asks when its time is up. Pausing on events would stick, as a toast that goes sends no "leave".
    const timer = setInterval(() => box.current?.matches(":hover, :focus-within") || dismissToast(id), lifeMs);
    return () => clearInterval(timer);
  }, [id, lifeMs]);
  const close = () => {
    if (box.current?.matches(":focus-within")) document.querySelector("main")?.focus();
    dismissToast(id);
  };
  return (
    <div ref={box} className="toast">
      <Report tone={failed ? "bad" : "good"} text={text} detail={detail} />
      <FixButton fix={detail} dir={dir} onRun={close} />
      {action && (
        <Button
          small
          onClick={() => {
            close();
            action.run();
          }}
        >
          {action.label}
        </Button>
      )}
      <IconButton icon={X} label={common("close")} onClick={close} />
    </div>
  );
}
