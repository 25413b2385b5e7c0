import { expect, test } from "vitest";
import type { api } from "@/api";
import { usersOf } from "./users";

const sessions = Object.entries({ a: "cursor", b: "codex", c: "codex", d: "" }).map(
  ([id, agent]) => ({ id, agent }) as api.Session,
);
const shared = (...sessions: string[]) => ({ session: "", sessions }) as api.Instance;
const own = (session: string) => ({ ...shared(), session });

test.each([
  ["", [shared()]],
  ["codex ×2, cursor", [shared("a", "b", "c")]],
  ["codex, cursor", [own("a"), own("b")]],
  ["cursor", [shared("a"), shared("a")]],
  ["d", [own("d")]],
])("the users read as %j", (text, instances) => expect(usersOf(instances, sessions)).toBe(text));
