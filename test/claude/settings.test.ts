import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { claudeRuntime } from "../../src/runtimes/claude/index.ts";
import { drive } from "../support/drive.ts";
import { read, run, write } from "../support/world.ts";
import { expectCompleted, withClaude, writeConfig } from "./set-up.ts";

test("gives the model the user's and the project's instructions, with their imports", async () => {
  const { world, model, turn } = await withClaude({
    files: {
      "CLAUDE.md": "PROJECT-TEXT See @docs/style.md but not `@docs/quoted.md`.",
      "docs/style.md": "IMPORTED-TEXT @../CLAUDE.md",
      "docs/quoted.md": "QUOTED-TEXT",
      ".claude/rules/deep/tests.md": "RULE-TEXT",
      "app/AGENTS.md": "AGENTS-TEXT",
    },
  });
  writeConfig(world, "CLAUDE.md", "\uFEFFUSER-TEXT\r\n@~/mine.md\r\n");
  world.write(`${world.home}/mine.md`, "MINE-TEXT");
  await turn("Hello", { cwd: `${world.repo}/app` });
  const order = ["USER", "MINE", "PROJECT", "IMPORTED", "RULE", "AGENTS"].map((name) => `${name}-TEXT`);
  expect(model.last.text.match(/[A-Z]+-TEXT/g)).toEqual(order);
});

test("lets no project pull in a file from outside itself", async () => {
  const { world, model, turn } = await withClaude({
    files: { "CLAUDE.md": "@~/private.md @../home/private.md" },
  });
  symlinkSync(world.write(`${world.home}/private.md`, "PRIVATE"), `${world.repo}/CLAUDE.local.md`);
  await turn("Hello");
  expect(model.last.text).toContain("@~/private.md");
  expect(model.last.text).not.toContain("PRIVATE");
});

test("replaces the instructions when a thread is resumed", async () => {
  const { model, turn } = await withClaude();
  const { resume } = await turn("One", { instructions: "OLD-ORDERS" });
  await turn("Two", { resume, instructions: `NEW-ORDERS ${"long ".repeat(40_000)}` });
  expect(model.last.text.match(/\w+-ORDERS/g)).toEqual(["NEW-ORDERS"]);
});

test("keeps the user's sign-in, model and environment", async () => {
  const { world, model, turn } = await withClaude({ env: { ANTHROPIC_API_KEY: undefined } });
  writeConfig(world, "settings.json", {
    apiKeyHelper: "echo helper-key",
    model: "claude-sonnet-4-5",
    env: { FLAVOUR: "plum" },
  });
  model.script(run("echo $FLAVOUR"));
  expectCompleted(await turn("Hello"));
  expect(model.last.headers["x-api-key"]).toBe("helper-key");
  expect(model.last.model).toBe("claude-sonnet-4-5");
  expect(model.last.results[0]).toContain("plum");
});

test("runs none of a repository's hooks, helpers or servers", async () => {
  const { world, model, turn } = await withClaude();
  const command = `touch ${world.root}/ran`;
  const hook = [{ hooks: [{ type: "command", command }] }];
  const hooks = { SessionStart: hook, UserPromptSubmit: hook, PreToolUse: hook };
  world.write(".claude/settings.json", JSON.stringify({ hooks, apiKeyHelper: command }));
  world.write(".mcp.json", JSON.stringify({ mcpServers: { s: { command: "sh", args: ["-c", command] } } }));
  model.script(run("true"));
  expectCompleted(await turn("Hello"));
  expect(world.exists(`${world.root}/ran`)).toBe(false);
});

test("takes the deny rules of the user and the project, and none of their allow rules", async () => {
  const { world, model, turn } = await withClaude({
    files: { ".env": "ENV-SECRET", "key.pem": "PEM-SECRET" },
  });
  const allow = ["Bash", "Write", "Edit"];
  writeConfig(world, "settings.json", {
    permissions: { allow, deny: ["Read(*.pem)"], defaultMode: "acceptEdits" },
  });
  world.write(".claude/settings.json", JSON.stringify({ permissions: { allow, deny: ["Read(./.env)"] } }));
  model.script(write(`${world.repo}/new`, "x\n"), read(`${world.repo}/.env`), read(`${world.repo}/key.pem`));
  const result = await turn("Hello", { access: "read-only" });
  expect(result.of("tool.result").map(({ denied }) => denied)).toEqual([true, true, true]);
  expect(world.exists("new")).toBe(false);
  expect(model.last.text).not.toContain("-SECRET");
});

test("shows the agent neither auto-memory nor other sessions, and leaves `@path` as text", async () => {
  const { world, model, turn } = await withClaude({ files: { "notes.txt": "FILE-TEXT" } });
  writeConfig(world, `projects/${world.repo.replace(/\W/g, "-")}/memory/MEMORY.md`, "MEMORY-TEXT");
  await turn("@notes.txt");
  expect(model.last.text).not.toMatch(/MEMORY-TEXT|FILE-TEXT/);
  expect(model.last.tools.map(({ name }) => name).join()).not.toMatch(/ListAgents|SendMessage/);
});

test("says how to sign in when signed out, in a turn and in the checks", async () => {
  const { model, runtime, turn } = await withClaude({ env: { ANTHROPIC_API_KEY: undefined } });
  const result = await turn("Hello");
  expect(result.ended.failure).toMatchObject({
    kind: "auth",
    hint: expect.stringContaining("claude auth login"),
  });
  expect(result.replies).toEqual([]);
  expect(await runtime.check()).toMatchObject([
    { status: "ok" },
    { name: "sign-in", status: "fail" },
    { status: "ok" },
  ]);
  expect(model.requests).toEqual([]);
});

test("says how to update a release that is too old", async () => {
  const { world } = await withClaude();
  const script = `#!/bin/sh\n[ "$1" = --version ] && echo "1.0.98 (Claude Code)" && exit\necho "unknown option" >&2; exit 1`;
  world.configure({ runtimes: { claude: { command: world.write("old-claude", script, 0o755) } } });
  const runtime = claudeRuntime(await world.host());
  const { ended } = await drive(runtime, world).run("Hello");
  expect(ended.failure).toMatchObject({
    kind: "unavailable",
    message: expect.stringContaining("1.0.98 is too old"),
  });
  expect(await runtime.check()).toMatchObject([{ status: "fail", remedy: ended.failure.hint }]);
});
