import { create } from "zustand";
import type { api } from "@/api";

export const detailTabs = ["tools", "prompts", "resources", "logs", "calls", "processes", "config"] as const;
export type DetailTab = (typeof detailTabs)[number];

/** Names a row. The file tells a blocked entry from its global namesake, and the session one host's from another's. */
export type ServerKey = Pick<api.ServerRef, "name" | "file" | "session">;

/** One server, as the project `dir` has it. */
export interface ServerProps {
  dir: string;
  server: api.Server;
}

export interface View {
  /** "servers", or the name of a page in the sidebar. */
  page: string;
  /** The project last shown, which commands act on from any page. "" is Global. */
  dir: string;
  selected?: ServerKey;
  tab: DetailTab;
  /** The tool that the Tools tab shows, if the server has it. */
  tool?: string;
  /** What a page of the sidebar shows, such as its filters. */
  params: Record<string, string>;
  /** Whether the detail takes the place of the list too. */
  expanded?: boolean;
}

export const useView = create<View>(() => ({ page: "servers", dir: "", tab: "tools", params: {} }));

export const showPage = (page: string, params: View["params"] = {}) => useView.setState({ page, params });

/** An empty value removes its parameter. */
export function setParams(change: View["params"]) {
  const params = Object.entries({ ...useView.getState().params, ...change }).filter(([, value]) => value);
  useView.setState({ params: Object.fromEntries(params) });
}

export const showProject = (dir: string) => useView.setState({ page: "servers", dir, selected: undefined });

export function showServer(dir: string, { name, file, session }: ServerKey, tab: DetailTab = "tools") {
  useView.setState({ page: "servers", dir, selected: { name, file, session }, tab, expanded: false });
}

export const showTool = (tool: string) => useView.setState({ tool });

export function findServer(project: api.Project | undefined, key: ServerKey | undefined): api.Server | undefined {
  return project?.servers.find(
    ({ name, file, session }) => name === key?.name && (!key.file || file === key.file) && session === key.session,
  );
}

export function serverRef(dir: string, { name, file, session }: ServerKey): api.ServerRef {
  return { dir, name, file, session };
}
