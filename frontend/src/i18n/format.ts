import { currentLanguage } from ".";

const byteUnits = ["B", "kB", "MB", "GB", "TB"];

/** In powers of 1000, as on the command line. */
export function formatBytes(bytes: number): string {
  // Stepping at 999.5 keeps the rounded figure to three digits.
  const step = Math.min(Math.max(0, Math.ceil(Math.log10(bytes / 999.5) / 3)), byteUnits.length - 1);
  const size = bytes / 1000 ** step;
  return `${size.toFixed(step > 0 && size < 9.95 ? 1 : 0)} ${byteUnits[step]}`;
}

export function formatDuration(ms: number): string {
  if (ms < 9.95) return `${ms.toFixed(1)} ms`;
  if (ms < 999.5) return `${ms.toFixed(0)} ms`;
  return ms < 60_000 ? `${(ms / 1000).toFixed(1)} s` : formatCountdown(ms);
}

/** As a timer shows it: 9:41, or 1:00:00. */
export function formatCountdown(ms: number): string {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const two = (part: number) => String(part).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds % 60)}`;
}

const clock = new Intl.DateTimeFormat("en", { timeStyle: "medium", hourCycle: "h23" });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export const formatClock = (at: number) => clock.format(at);

export const formatDate = (at: number) =>
  new Date(at).toLocaleString(currentLanguage(), { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });

/** Today's time to the second, and another day's with its date. */
export function formatMoment(at: number, now = Date.now()): string {
  const date = new Date(at);
  if (date.toDateString() === new Date(now).toDateString()) return formatClock(at);
  return `${date.toLocaleDateString(currentLanguage(), { month: "numeric", day: "numeric" })} ${formatClock(at).slice(0, 5)}`;
}

export const formatCompact = (count: number) => compact.format(count).toLowerCase();

const spans = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

export function formatAgo(at: number, now = Date.now()): string {
  const relative = new Intl.RelativeTimeFormat(currentLanguage(), { numeric: "auto" });
  const span = spans.find(([, length]) => now - at >= length);
  return span ? relative.format(-Math.floor((now - at) / span[1]), span[0]) : relative.format(0, "second");
}
