import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { api } from "@/api";

/** Something that the user can do, from a menu or the palette. */
export interface Command {
  label: string;
  icon: LucideIcon;
  run: () => unknown;
  danger?: boolean;
  /** What follows `/mcp` to run it in the palette. */
  slash?: string;
  /** Where it belongs, such as its project. */
  context?: string;
}

export interface SidebarPage {
  /** Its name in the address. */
  name: string;
  /** Lower comes first. */
  order: number;
  icon: LucideIcon;
  label: () => string;
  count?: (status: api.Status) => number;
  View: ComponentType;
}

export interface RemedyProps {
  action: api.Action;
  /** It has no name where a whole file or project is at fault. */
  server: api.ServerRef;
}

interface Remedy {
  label: (props: RemedyProps) => string;
  run: (props: RemedyProps) => unknown;
}

/** What a feature adds to the rest of the window. Each `features/NAME/feature.tsx` exports one as `feature`. */
export interface Feature {
  /** Where its commands stand in a menu: lower comes first, and the default is 0. */
  order?: number;
  page?: SidebarPage;
  /** For the palette. `dir` is the project last shown, and "" for Global. */
  commands?: (dir: string) => Command[];
  /** For a project's menu, and the palette. `false` stands for one that does not apply. */
  projectCommands?: (dir: string) => (Command | false)[];
  /** For a server's menu, and the palette. */
  serverCommands?: (dir: string, server: api.Server) => (Command | false)[];
  /** The buttons for kinds of action that the daemon suggests. */
  remedies?: Partial<Record<api.ActionKind, Remedy>>;
  /** Shown above every page. */
  Banner?: ComponentType;
  /** Rows among the pool's settings. */
  Settings?: ComponentType;
}

/** Filled once, by main.tsx, so that no feature has to import those that add to it. */
export const features: (Feature & { name: string })[] = [];

export const sidebarPages = () => features.flatMap(({ page }) => page ?? []).sort((a, b) => a.order - b.order);
