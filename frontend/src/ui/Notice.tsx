import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, Info, type LucideIcon, SearchX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { toFailure } from "@/api";
import { common } from "@/i18n/common";
import { Spinner } from "./Button";
import { FixButton } from "./FixButton";

export type Tone = "neutral" | "good" | "warning" | "bad";

const icons = { neutral: Info, good: CircleCheck, warning: TriangleAlert, bad: CircleAlert };

export function ToneIcon({ tone }: { tone: Tone }) {
  const Icon = icons[tone];
  return <Icon className={`tone-${tone}`} />;
}

/** Sets the `commands` in a sentence as code. All of it stays text. */
export function Prose({ text }: { text: string }) {
  return text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

interface NoticeProps {
  tone?: Tone;
  text: string;
  detail?: string;
  action?: ReactNode;
}

/** The icon and the words of a notice or a toast. */
export function Report({ tone, text, detail }: { tone: Tone; text: string; detail?: string }) {
  return (
    <>
      <ToneIcon tone={tone} />
      <div className="grow selectable">
        <p>
          <Prose text={text} />
        </p>
        {detail && (
          <p className="dim">
            <Prose text={detail} />
          </p>
        )}
      </div>
    </>
  );
}

export function Notice({ tone = "neutral", text, detail, action }: NoticeProps) {
  return (
    <div className={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <Report tone={tone} text={text} detail={detail} />
      {action}
    </div>
  );
}

/** Shows the cause and the fix, or nothing where there is no error. */
export function FailureNotice({ error }: { error: unknown }) {
  if (!error) return null;
  const { message, fix, dir } = toFailure(error);
  return <Notice tone="bad" text={message} detail={fix} action={<FixButton fix={fix} dir={dir} />} />;
}

export function Waiting({ text = common("loading") }: { text?: string }) {
  return (
    <p className="waiting" role="status">
      <Spinner />
      {text}
    </p>
  );
}

/** Shows a query's answer, its failure, or that it is on its way. */
export function Loaded<T>({ query, children }: { query: UseQueryResult<T>; children: (data: T) => ReactNode }) {
  if (query.error) return <FailureNotice error={query.error} />;
  return query.data === undefined ? <Waiting /> : children(query.data);
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  /** What to do next. */
  hint: string;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, hint, children }: EmptyProps) {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      <p className="dim">
        <Prose text={hint} />
      </p>
      {children && <div className="row">{children}</div>}
    </div>
  );
}

export const NoMatch = () => <Empty icon={SearchX} title={common("noMatch")} hint={common("noMatchHint")} />;

export function Badge({ tone = "neutral", title, children }: { tone?: Tone; title?: string; children: ReactNode }) {
  return (
    <span className={`badge ${tone}`} title={title}>
      {children}
    </span>
  );
}
