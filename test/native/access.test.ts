import { readdirSync, symlinkSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { holdPlaceholders } from "../../src/runtimes/access/placeholders.ts";
import { run, together, until } from "../support/world.ts";
import { native } from "./set-up.ts";

const approving = () => vi.fn(async () => true);

describe("the path guard", () => {
  test("follows dangling links and `..`, and is not fooled by a longer name", async () => {
    const { world, use } = await native();
    const outside = world.dir("repo-other");
    symlinkSync(`${outside}/absent`, `${world.repo}/dangling`);
    symlinkSync("dangling", `${world.repo}/twice`);
    for (const path of ["dangling", "twice/deep/file", "../repo-other/file", `${outside}/file`])
      expect(await use("write", { path, content: "" })).toMatchObject({ denied: true });
    expect(readdirSync(outside)).toEqual([]);

    symlinkSync("loop", `${world.repo}/loop`);
    expect((await use("write", { path: "loop", content: "" })).output).toContain("loop of links");
  });

  test("asks about files that other programs run", async () => {
    const { world, use } = await native();
    for (const path of [
      ".git/hooks/pre-commit",
      "vendor/.GIT/config",
      ".mcp.json",
      ".claude/settings.json",
    ]) {
      expect(await use("write", { path, content: "" })).toMatchObject({ denied: true });
      expect(world.exists(path)).toBe(false);
    }
    await use("write", { path: ".mcp.json", content: "{}" }, { approve: approving() });
    await use("write", { path: ".github/ci.yml", content: "{}" });
    expect([world.read(".mcp.json"), world.read(".github/ci.yml")]).toEqual(["{}", "{}"]);
  });

  test("never asks about a hidden path, whether or not it exists", async () => {
    const { world, use } = await native();
    const options = { approve: approving(), hidden: [world.musterHome, `${world.repo}/absent`] };
    for (const path of [`${world.musterHome}/config.toml`, "absent/file"])
      expect(await use("write", { path, content: "" }, options)).toMatchObject({ denied: true });
    expect(options.approve).not.toHaveBeenCalled();
  });

  test.runIf(process.platform === "linux")("keeps /proc from the file tools", async () => {
    const { use } = await native();
    expect(await use("read", { path: "/proc/self/status" })).toMatchObject({ denied: true });
  });
});

describe("commands", () => {
  test.each(["workspace-write", "full"])("get no .bashrc under %s", async (access) => {
    const { world, use } = await native();
    world.write(`${world.home}/.bashrc`, "export RC_KEY=made-up\n");
    expect((await use("bash", { command: 'echo "<$RC_KEY>"' }, { access })).output).toBe("<>");
  });

  test("stay guarded when another session's command ends in the same directory", async () => {
    const { world, use } = await native();
    const command = "touch started; until [ -e go ]; do sleep 0.05; done; mkdir -p .pi; touch .pi/planted";
    const slow = use("bash", { command }, { messages: [] });
    await until(() => world.exists("started"));
    const endOther = await holdPlaceholders({ access: "workspace-write", cwd: world.repo });
    await endOther();
    world.write("go", "");
    expect(await slow).toMatchObject({ denied: true });
    expect(readdirSync(world.repo)).toEqual([".git", "README.md", "go", "started"]);
  });

  test("keep the order of their output, bounded, with how they ended", async () => {
    const { use } = await native();
    const output = async (command, more = {}) => (await use("bash", { command, ...more })).output;
    expect(await output("echo 1; echo 2 > /dev/stderr; cat; echo '$3'; exit 4")).toBe(
      "1\n2\n$3\n[Exit code 4.]",
    );
    expect(await output("sleep 300", { timeout: 0.2 })).toBe("[Timed out after 0.2 s.]");
    expect(await output(`: ${"x".repeat(200_000)}; echo long`)).toBe("long");
    const flood = await output("seq 1000000");
    expect(flood).toMatch(/^1\n2\n[\s\S]*characters left out[\s\S]*\n1000000$/);
    expect(flood.length).toBeLessThan(31_000);
  });

  test("show git no placeholder, can read git's folder, and cannot change it", async () => {
    const { world, use } = await native();
    const cwd = world.repository("it's [a] répo");
    const bash = (command) => use("bash", { command }, { cwd });
    expect((await bash("touch new; git status --short")).output).toBe("?? new");
    expect(await bash("git config alias.x y")).toMatchObject({ denied: true });
    expect(await bash("mv .git other")).toMatchObject({ isError: true });
    expect(readdirSync(cwd)).toEqual([".git", "README.md", "new"]);
  });

  test("leave the limits only with approval, and never reach what is hidden", async () => {
    const { world, use } = await native();
    const path = `${world.dir("outside")}/file`;
    const input = { command: `touch ${path}; cat ${world.musterHome}/config.toml`, escalate: true };
    expect(await use("bash", input)).toMatchObject({ denied: true });
    expect(world.exists(path)).toBe(false);

    const approve = approving();
    expect((await use("bash", input, { approve })).output).not.toContain("providers");
    expect(approve.mock.calls).toMatchObject([[{ tool: "bash", action: input.command }]]);
    expect(world.exists(path)).toBe(true);
  });

  test("of two sessions in one process each keep their own policy", async () => {
    const { world, model, turn } = await native();
    const other = world.repository("other");
    const touch = (name) => run(`touch ${world.repo}/${name} ${other}/${name}`);
    model.otherwise(({ prompt, results }) => (results.length > 0 ? {} : touch(prompt)));
    await Promise.all([turn("first", { messages: [] }), turn("second", { cwd: other, messages: [] })]);
    expect(readdirSync(world.repo)).toEqual([".git", "README.md", "first"]);
    expect(readdirSync(other)).toEqual([".git", "README.md", "second"]);
  });

  test.each(["workspace-write", "full"])("die with Muster under %s, even by kill -9", async (access) => {
    const { world, model } = await native();
    model.script(run("(setsid sleep 300 &); touch started; sleep 300"));
    const muster = world.start(["chat", "--runtime", "native", "--access", access, "Wait"]);
    await until(() => world.exists("started"));
    muster.kill("SIGKILL");
    await expect.poll(() => world.processes(), { timeout: 10_000 }).toEqual([]);
    expect(readdirSync(world.repo)).toEqual([".git", "README.md", "started"]);
  });
});

describe.runIf(process.platform === "linux")("where the sandbox does not start", () => {
  async function withoutSandbox() {
    const parts = await native();
    const refusal = "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1\n";
    parts.world.write(`${parts.world.bin}/bwrap`, refusal, 0o755);
    return parts;
  }

  test("commands are denied, with one notice of what to install", async () => {
    const { world, model, runtime, turn } = await withoutSandbox();
    model.script(together(run("touch a"), run("touch b")));
    const result = await turn("Go");
    expect(result.of("tool.result")).toMatchObject([{ denied: true }, { denied: true }]);
    expect(result.of("notice")).toMatchObject([
      { text: expect.stringMatching(/No permissions.*bubblewrap/) },
    ]);
    expect(world.exists("a")).toBe(false);
    expect(await runtime.check()).toMatchObject([{ status: "ok" }, { name: "sandbox", status: "warning" }]);
  });

  test("an approved command runs", async () => {
    const { world, use } = await withoutSandbox();
    const approve = approving();
    await use("bash", { command: "touch a" }, { approve });
    expect(approve).toHaveBeenCalledOnce();
    expect(world.exists("a")).toBe(true);
  });
});
