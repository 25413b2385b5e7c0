import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { button, choose, expect, expectAccessible, row, screenshot, showDetail, test } from "./fixtures";

const full = { tag: "@full" };

const pids = async (agents: Client[]) =>
  new Set(
    await Promise.all(
      agents.map(async (agent) => JSON.stringify((await agent.callTool({ name: "notes__pid" })).content)),
    ),
  );

test(
  "a server says why it is not shared, and sharing it changes no file of the team's",
  full,
  async ({ sandbox, page, openWindow }) => {
    await sandbox.trusted({ notes: sandbox.fake() });
    const teams = sandbox.read("code/api/.mcp.json");
    const agents = [
      await sandbox.connect("one", "--agent", "codex"),
      await sandbox.connect("two", "--agent", "cursor"),
    ];
    expect((await pids(agents)).size).toBe(2);
    await openWindow(sandbox.project);
    await expect(row(page, "notes")).toContainText("per session ×2");
    await expect(row(page, "notes").getByTitle("Used by codex, cursor")).toHaveText("codex, cursor");
    await expect(page.getByText(/Sharing notes among a project's agents would save about [\d.]+ MB/)).toBeVisible();
    const panel = await showDetail(page, "notes", "Sharing");
    await expect(panel).toContainText("One process for each session: nothing shows that it is safe to share");
    await screenshot(page, "why");
    await button(panel, "Share…").click();
    await page.getByRole("button", { name: /^Share, and save/ }).click();
    await expect(panel).toContainText("One process for each project: its entry or your own choice says so");
    expect((await pids(agents)).size).toBe(1);

    await choose(page, "Actions for notes", "Stop");
    await expect(row(page, "notes")).toContainText("Ready");
    await choose(page, "Actions for notes", "My settings");
    const sharing = page.getByLabel("Who shares a process");
    await expect(sharing).toHaveValue("project");
    await sharing.selectOption("");
    await expectAccessible(page);
    await button(page, "Save").click();
    await expect(row(page, "notes")).toContainText("per session");
    expect((await pids(agents)).size).toBe(2);
    expect(sandbox.read("code/api/.mcp.json")).toBe(teams);
  },
);

test(
  "the variable that splits a server is named, and its values are not",
  full,
  async ({ sandbox, page, openWindow }) => {
    await sandbox.trusted({ notes: sandbox.fake() });
    await pids([
      await sandbox.connectWith({ AWS_PROFILE: "prod-eu" }, "one"),
      await sandbox.connectWith({ AWS_PROFILE: "dev-eu" }, "two"),
    ]);
    await openWindow(sandbox.project);
    await expect(row(page, "notes")).toContainText("split by AWS_PROFILE");
    await expect(await showDetail(page, "notes", "Sharing")).toContainText("different values for AWS_PROFILE");
    await expect(page.locator("body")).not.toContainText(/prod-eu|dev-eu/);
  },
);

test(
  "calls from the window keep their state in a server that each session has for itself",
  full,
  async ({ sandbox, page, openWindow }) => {
    await sandbox.trusted({ notes: { ...sandbox.fake(), scope: "session" } });
    await (await sandbox.connect("agent")).callTool({ name: "notes__count" });
    await openWindow(sandbox.project);
    const panel = await showDetail(page, "notes", "Tools");
    await button(panel, "count").click();
    for (const count of ["1", "2"]) {
      await button(panel, "Run").click();
      await expect(panel.getByRole("region", { name: "Result" }).locator("pre")).toHaveText(count);
    }
  },
);
