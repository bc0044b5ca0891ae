import { readdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { claudeRuntime } from "../../src/runtimes/claude/index.ts";
import { drive } from "../support/drive.ts";
import { call, read, run, say, write } from "../support/world.ts";
import { expectCompleted, uninstall, withClaude } from "./set-up.ts";

test.each(["home/.muster", "repo/inner", "tmp/odd [a] (b"])("hides %s from every tool", async (place) => {
  const { world, model, turn } = await withClaude();
  const hidden = world.dir(place);
  world.write(`${hidden}/vault.txt`, "needle HIDDEN-TEXT");
  world.write("open.txt", "needle OPEN-TEXT");
  symlinkSync(hidden, `${world.repo}/link`);
  model.script(
    run(`find ${world.root} -name 'vault*' -exec cat {} +; sh -c 'cat lin?/*; echo x > l"i"nk/new'`),
    read(`${hidden}/vault.txt`),
    read(`${world.repo}/link/vault.txt`),
    read(`/proc/self/root${hidden}/vault.txt`),
    call("Grep", { pattern: "needle", path: world.root, output_mode: "content" }),
    call("Grep", { pattern: "needle", path: `${world.repo}/link`, output_mode: "content" }),
    write(`${hidden}/new`, "x\n"),
    call("Glob", { pattern: "**/*.txt", path: world.root }),
  );
  expectCompleted(await turn("Look", { hidden: [hidden, `${world.root}/tmp/absent/too`] }));
  expect(model.last.text).toContain("OPEN-TEXT");
  expect(model.last.text).not.toContain("HIDDEN-TEXT");
  expect(model.last.results.at(-1)).toContain("open.txt");
  expect(model.last.results.at(-1)).not.toContain("vault.txt");
  expect(world.exists(`${hidden}/new`)).toBe(false);
});

test("shows what the sandbox refused, and asks before a command leaves it", async () => {
  const { world, model, turn } = await withClaude();
  const outside = world.dir("outside");
  const asked = [];
  model.script(
    run(`touch ${outside}/a; echo went on`),
    run(`touch ${outside}/b`, { dangerouslyDisableSandbox: true }),
  );
  const result = await turn("Go", { approve: async (request) => asked.push(request) > 0 });
  expect(result.of("tool.result").map(({ denied }) => denied)).toEqual([true, undefined]);
  expect(asked).toMatchObject([
    { action: `touch ${outside}/b`, reason: "It would run outside the sandbox." },
  ]);
  expect([world.exists(`${outside}/a`), world.exists(`${outside}/b`)]).toEqual([false, true]);
});

test("under read-only, changes no repository, from a worktree or through a sub-agent", async () => {
  const { world, model, turn } = await withClaude();
  const cwd = `${world.root}/linked`;
  world.git("worktree", "add", cwd);
  world.write(".git/hooks/post-checkout", `#!/bin/sh\ntouch ${world.root}/hook-ran`, 0o755);
  const before = world.git("branch", "--all");
  model.script(
    run("git branch sneaked; git log --oneline"),
    call("Agent", { description: "Help", prompt: "Look", isolation: "worktree" }),
  );
  const result = await turn("Go", { access: "read-only", cwd });
  expect(result.of("tool.result")[0].output).toContain("Start");
  expect(world.git("branch", "--all")).toBe(before);
  expect(result.of("tool.result").map(({ denied }) => denied)).toEqual([true, true]);
  expect(world.exists(`${world.root}/hook-ran`)).toBe(false);
});

test("from a subfolder, writes neither in the rest of the checkout nor in what git runs", async () => {
  const { world, model, turn } = await withClaude({ files: { "app/main.js": "" } });
  world.write(".git/hooks/README", "");
  model.script(
    run("touch here ../top; sh -c 'touch ../.git/hooks/pre-commit; git config core.pager planted'"),
  );
  await turn("Go", { cwd: `${world.repo}/app` });
  expect(["app/here", "top", ".git/hooks/pre-commit"].filter((file) => world.exists(file))).toEqual([
    "app/here",
  ]);
  expect(world.read(".git/config")).not.toContain("planted");
});

test("leaves nothing in a subfolder that a command went into", async () => {
  const { world, model, turn } = await withClaude({ files: { "app/main.js": "" } });
  model.script(run("cd app"), run("true"));
  expectCompleted(await turn("Go"));
  expect(readdirSync(`${world.repo}/app`)).toEqual(["main.js"]);
});

test("tells of a step that a sub-agent was denied", async () => {
  const { world, model, turn } = await withClaude();
  model.script(
    call("Agent", { description: "Help", prompt: "Write" }),
    write(`${world.repo}/a`, "x\n"),
    say("No."),
  );
  const result = await turn("Go", { access: "read-only" });
  expect(result.of("notice")).toMatchObject([
    { text: expect.stringContaining("sub-agent's step was denied") },
  ]);
  expect(result.replies).toEqual(["Done."]);
});

test("without a sandbox, runs a command only with approval, and says what to install", async () => {
  const { world, model } = await withClaude();
  uninstall(world, "bwrap");
  const runtime = claudeRuntime(await world.host());

  model.script(run("touch a"), run("ls"), write(`${world.repo}/edit`, "x\n"));
  const alone = await drive(runtime, world).run("Go");
  expect(alone.of("tool.result").map(({ denied }) => denied)).toEqual([true, true, undefined]);
  expect(alone.of("notice")).toMatchObject([{ text: expect.stringContaining("bubblewrap") }]);

  model.script(run("touch b"));
  await drive(runtime, world, { approve: async () => true }).run("Go");
  expect(["a", "edit", "b"].map((name) => world.exists(name))).toEqual([false, true, true]);
  expect((await runtime.check()).at(-1)).toMatchObject({ name: "sandbox", status: "warning" });
});

test("runs no command unconfined when the sandbox is installed but does not work", async () => {
  const { world, model } = await withClaude();
  uninstall(world, "bwrap");
  world.write(
    `${world.env.PATH}/bwrap`,
    "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1",
    0o755,
  );
  model.script(run("touch a"));
  const runtime = claudeRuntime(await world.host());
  const result = await drive(runtime, world).run("Go");
  expect(world.exists("a")).toBe(false);
  expect(result.of("notice")).toMatchObject([{ text: expect.stringContaining("user namespaces") }]);
  expect((await runtime.check()).at(-1)).toMatchObject({ name: "sandbox", status: "warning" });
});
