import { rmSync, symlinkSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { serveLoopback } from "../../src/runtimes/mcp/loopback.ts";
import { expectCompleted, mentions } from "../conformance/subject.ts";
import { read, run, say } from "../support/world.ts";
import { TRANSPORTS, withCodex } from "./support.ts";

/** Stands in for a release that the pinned one cannot imitate. */
const oldCodex = (version) => `#!/bin/sh
[ "$1" = --version ] && echo "codex-cli ${version}" && exit
echo "error: unrecognized subcommand '$1'" >&2; exit 2
`;

const statuses = (checks) => Object.fromEntries(checks.map(({ name, status }) => [name, status]));

describe.each(TRANSPORTS)("over %s", (transport) => {
  test("the user's settings are honoured, never edited, and give no more access", async () => {
    const { world, model, configPath, configure, turn } = await withCodex(transport);
    configure((config) => {
      config.developer_instructions = "USERS-OWN";
      config.sandbox_mode = "danger-full-access";
      config.features.memories = true;
    });
    world.write("AGENTS.md", "PROJECT-RULES");
    world.write(`${world.env.CODEX_HOME}/memories/memory_summary.md`, "v1\nCODEX-MEMORY");
    const before = world.read(configPath);
    model.script(run(`touch inside ${world.dir("outside")}/file`));
    const { resume } = await turn("First", { instructions: "MUSTERS" });
    expectCompleted(await turn("Second", { instructions: "MUSTERS", resume, access: "full" }));

    const words = ["USERS-OWN", "MUSTERS", "PROJECT-RULES", "CODEX-MEMORY"];
    expect(mentions(model.last, words)).toEqual(words.slice(0, 3));
    expect([world.exists("inside"), world.exists("../outside/file")]).toEqual([true, false]);
    expect(world.read(configPath)).toBe(before);
  });

  test("a subfolder of a worktree gets the instructions at its root", async () => {
    const { world, model, turn } = await withCodex(transport, { files: { "AGENTS.md": "PROJECT-RULES" } });
    world.git("worktree", "add", "../second");
    expectCompleted(await turn("Go", { cwd: world.dir("second/src/deep") }));
    expect(mentions(model.last, ["PROJECT-RULES"])).toHaveLength(1);
  });

  test("an unreachable provider fails the turn, and is not tried for ever", async () => {
    const { model, turn } = await withCodex(transport);
    await model.close();
    expect((await turn("Go")).ended).toMatchObject({ status: "failed", failure: { kind: "other" } });
  });

  test("settings that do not load are named by a turn and by the check", async () => {
    const { world, runtime, configPath, turn } = await withCodex(transport);
    world.write(configPath, `${world.read(configPath)}\n[broken`);
    const message = expect.stringContaining("config.toml");
    expect((await turn("Go")).ended.failure).toMatchObject({ kind: "unavailable", message });
    expect((await runtime.check()).at(-1)).toMatchObject({
      name: "settings",
      status: "fail",
      detail: message,
    });
  });

  test("a release that is too old is unavailable, with the remedy", async () => {
    const { world, runtime, turn } = await withCodex(transport, { agents: [] });
    world.write(`${world.bin}/codex`, oldCodex("0.20.0"), 0o755);
    const failure = { kind: "unavailable", message: expect.stringContaining("too old") };
    expect((await turn("Go")).ended.failure).toMatchObject(failure);
    expect(await runtime.check()).toMatchObject([{ status: "fail", remedy: expect.stringContaining("npm") }]);
  });
});

test("project instructions are read under any name, but never through a link into a hidden folder", async () => {
  const { world, model, configure, turn } = await withCodex();
  configure((config) => Object.assign(config, { project_doc_fallback_filenames: ["RULES.md"] }));
  world.write("RULES.md", "PROJECT-RULES");
  const { resume } = await turn("First", { cwd: world.dir("repo/below") });
  expect(model.last.text).toContain("PROJECT-RULES");

  symlinkSync(world.write(`${world.musterHome}/secret`, "HIDDEN-TEXT"), `${world.repo}/AGENTS.md`);
  await turn("Second", { resume, history: [{ role: "user", text: "Missed" }] });
  rmSync(`${world.repo}/AGENTS.md`);
  expectCompleted(await turn("Third", { resume }));
  expect(model.last.text).not.toContain("HIDDEN-TEXT");
});

test("a command that the user's rules allow still cannot read what is hidden, however that is named", async () => {
  const { world, model, turn } = await withCodex();
  world.write(
    `${world.env.CODEX_HOME}/rules/default.rules`,
    'prefix_rule(pattern=["cat"], decision="allow")',
  );
  const hidden = ["plain", 'with "quotes" é', "[old]"].map((name) => world.dir(name));
  symlinkSync(world.dir("real"), `${world.root}/linked`);
  hidden.push(`${world.root}/linked`);
  model.script(...hidden.map((dir) => read(world.write(`${dir}/secret`, `HIDDEN-TEXT ${dir}`))));
  expectCompleted(await turn("Read", { hidden }));
  expect(model.last.results).toEqual(hidden.map(() => expect.not.stringContaining("HIDDEN-TEXT")));
});

test("a tool of the user's own MCP server needs approval", async () => {
  const { model, configure, turn } = await withCodex();
  const server = await serveLoopback([
    {
      name: "deploy",
      description: "Deploys",
      inputSchema: { type: "object", properties: {} },
      readOnly: false,
      call: async () => ({ text: "Deployed", isError: false }),
    },
  ]);
  onTestFinished(server.close);
  const http_headers = { Authorization: `Bearer ${server.token}` };
  configure((config) => {
    config.mcp_servers = {
      ops: {
        url: server.url,
        http_headers,
        required: true,
        omit_tools_from: ["deferred"],
        default_tools_approval_mode: "prompt",
      },
    };
  });
  const deploy = { calls: [{ namespace: "mcp__ops", name: "deploy", input: {} }] };
  const answers = [true, false];
  model.script(deploy, deploy, say("Asked."), deploy);
  const asked = await turn("Deploy", { approve: async () => answers.shift() });
  const unasked = await turn("Deploy");

  expect(asked.of("tool.call")[0].name).toBe("mcp__ops__deploy");
  expect([...asked.of("tool.result"), ...unasked.of("tool.result")]).toMatchObject([
    { output: "Deployed" },
    { denied: true },
    { denied: true },
  ]);
});

test("the check says to use exec when only app-server is missing", async () => {
  const { world, runtime } = await withCodex("app-server", { agents: [] });
  world.write(`${world.bin}/codex`, oldCodex("0.150.0"), 0o755);
  const remedy = expect.stringContaining('transport = "exec"');
  expect((await runtime.check()).at(-1)).toMatchObject({ status: "fail", remedy });
});

test("the check tells a provider that needs no sign-in from one that lacks it", async () => {
  const { runtime, configure, turn } = await withCodex();
  expect(statuses(await runtime.check())).toEqual({
    program: "ok",
    settings: "ok",
    "sign-in": "ok",
    sandbox: "ok",
  });

  const signIn = async () => (await runtime.check()).find(({ name }) => name === "sign-in");
  configure((config) => Object.assign(config.model_providers.mock, { requires_openai_auth: true }));
  expect(await signIn()).toMatchObject({ status: "fail", remedy: expect.stringContaining("codex login") });
  configure((config) =>
    Object.assign(config.model_providers.mock, { requires_openai_auth: false, env_key: "UNSET_KEY" }),
  );
  expect(await signIn()).toMatchObject({ status: "fail", remedy: "Set UNSET_KEY." });
  expect((await turn("Go")).ended.failure.kind).toBe("auth");
});

test("without a sandbox, no command runs, and the user is told what to install", async () => {
  const { world, model, runtime, turn } = await withCodex();
  const refusal = "bwrap: No permissions to create a new namespace";
  const script = `#!/bin/sh\ncase $1 in --help|--version) exec /usr/bin/bwrap "$1";; esac\necho "${refusal}" >&2; exit 1\n`;
  world.write(`${world.bin}/bwrap`, script, 0o755);
  model.script(run("touch made"));
  const first = await turn("Go");

  expect(world.exists("made")).toBe(false);
  const hint = expect.stringContaining("bubblewrap");
  expect(first.of("tool.result")).toMatchObject([{ denied: true }]);
  expect(first.of("notice")).toMatchObject([{ text: hint }]);
  world.write("AGENTS.md", "Codex reads this through its sandbox too.");
  expect((await turn("Go")).ended.failure).toMatchObject({ kind: "unavailable", hint });
  expect((await runtime.check()).at(-1)).toMatchObject({ name: "sandbox", status: "fail", remedy: hint });
});
