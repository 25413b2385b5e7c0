import type { api } from "@/api";
import { type Command, features } from "./features";
import { findProject, shortPath, usePool } from "./pool";

/** What a project's menu offers. */
export const projectCommands = (dir: string) =>
  features.flatMap((feature) => feature.projectCommands?.(dir) ?? []).filter((command) => command !== false);

/** What can be done to a server in its present state, with the dangerous last. */
export const serverCommands = (dir: string, server: api.Server) =>
  features
    .flatMap((feature) => feature.serverCommands?.(dir, server) ?? [])
    .filter((command) => command !== false)
    .sort((a, b) => Number(a.danger ?? false) - Number(b.danger ?? false));

/** All that can be done in a project. */
export function commandsIn(dir: string): Command[] {
  const servers = findProject(usePool.getState().status, dir)?.servers ?? [];
  const hasNamesake = (server: api.Server) => servers.some((other) => other !== server && other.name === server.name);
  return [
    ...features.flatMap(({ commands }) => commands?.(dir) ?? []),
    ...projectCommands(dir),
    ...servers.flatMap((server) => {
      const context = hasNamesake(server)
        ? `${server.name} · ${server.session ?? shortPath(server.file)}`
        : server.name;
      return serverCommands(dir, server).map((command) => ({ ...command, context }));
    }),
  ];
}

/** The window's own way to run the `mcpool …` command that a fix quotes, if it has exactly one. */
export function commandFor(fix: string, dir: string): Command | undefined {
  const quoted = [...fix.matchAll(/`mcpool ([^`]+)`/g)].map(([, words]) => words);
  if (quoted.length === 0) return undefined;
  const commands = commandsIn(dir).filter(({ danger }) => !danger);
  return quoted.map((words) => commands.filter(({ slash }) => slash === words)).find(({ length }) => length === 1)?.[0];
}
