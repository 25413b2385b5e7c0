import type { api } from "@/api";
import { visible } from "@/lib/text";

/** The agents that these processes serve, as in "codex ×2, cursor". */
export function usersOf(instances: api.Instance[], sessions: api.Session[]): string {
  const ids = new Set(instances.flatMap(({ session, sessions }) => (session ? [session] : sessions)));
  const counts = new Map<string, number>();
  for (const id of ids) {
    const name = visible(sessions.find((session) => session.id === id)?.agent || id);
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return [...counts]
    .map(([name, count]) => (count > 1 ? `${name} ×${count}` : name))
    .sort()
    .join(", ");
}
