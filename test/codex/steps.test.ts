import { readdirSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { expectCompleted } from "../conformance/subject.ts";
import { call, run, ScriptedModel, say, write } from "../support/world.ts";
import { readThread, SCRIPTING_MODEL, TRANSPORTS, withCodex, workIn } from "./support.ts";

const ESCALATED = { sandbox_permissions: "require_escalated", justification: "It needs more." };
const AWKWARD = `echo "it's" '$HOME' \\! "a\\"b"`;

const recall = {
  name: "recall",
  description: "Searches what is remembered.",
  inputSchema: { type: "object", properties: {} },
  readOnly: false,
  call: async () => ({ text: "Nothing is remembered.", isError: true }),
};

describe.each(["gpt-5.5", SCRIPTING_MODEL])("with %s", (name) => {
  test("steps read the same live and from the rollout", async () => {
    const { world, model, transcripts, turn } = await withCodex();
    model.script(run(AWKWARD), write(`${world.repo}/new.txt`, "text\n"), run("exit 3"), call("recall"));
    const first = await turn("Work", { model: name, tools: [recall] });

    expect(first.of("tool.call")).toMatchObject([
      { name: "exec_command", input: { cmd: AWKWARD } },
      { name: "apply_patch", input: { input: expect.stringContaining("new.txt\n+text\n*** End Patch") } },
      { name: "exec_command", input: { cmd: "exit 3" } },
      { name: "mcp__muster__recall" },
    ]);
    expect(first.of("tool.result")).toMatchObject([
      { output: `it's $HOME ! a"b\n`, isError: false },
      { isError: false },
      { output: "[Exit code 3]", isError: true },
      { output: "Nothing is remembered.", isError: true },
    ]);
    const read = workIn((await readThread(transcripts, first.resume.id)).entries);
    expect(workIn(first.events)).toHaveLength(read.length);
    expect(workIn(first.events)).toEqual(expect.arrayContaining(read));
  });

  test("a command that the sandbox stops is shown as denied, though Codex sends no event", async () => {
    const { world, model, turn } = await withCodex();
    const command = `touch ${world.dir("outside")}/file`;
    model.script(run(command), run(command, ESCALATED));
    const first = await turn("Work", { model: name });
    expect(first.of("tool.result")).toMatchObject([{ denied: true }, { denied: true }]);
  });

  test("an approved step leaves the sandbox, but what is hidden stays hidden", async () => {
    const { world, model, turn } = await withCodex();
    const secret = world.write(`${world.musterHome}/secret`, "HIDDEN-TEXT");
    const command = `cat "${secret}"; touch '${world.dir("outside")}/file'`;
    const asked = [];
    model.script(
      run(command, ESCALATED),
      write(`${world.musterHome}/planted`, "text\n"),
      run("true", ESCALATED),
    );
    const first = await turn("Work", { model: name, approve: async (request) => asked.push(request) < 3 });

    expect(asked[0]).toEqual({ tool: "exec_command", action: command, reason: "It needs more." });
    expect(world.exists("../outside/file")).toBe(true);
    expect(world.exists(`${world.musterHome}/planted`)).toBe(false);
    expect(model.last.text).not.toContain("HIDDEN-TEXT");
    expect(first.of("tool.result").map(({ denied }) => denied)).toEqual([undefined, true, true]);
  });
});

describe.each(TRANSPORTS)("over %s", (transport) => {
  test("a running command is shown, and stopping it leaves no placeholder behind", async () => {
    const { world, model, connect } = await withCodex(transport);
    const before = readdirSync(world.repo);
    model.script(run("touch started; sleep 300"));
    const hidden = [`${world.repo}/.agent/threads`];
    const running = connect({ hidden, model: transport === "exec" ? null : SCRIPTING_MODEL }).start("Wait");
    await running.event("tool.call");
    await running.until(() => world.exists("started"));
    await running.interrupt();
    expect(readdirSync(world.repo).sort()).toEqual([...before, "started"].sort());
  });

  test("a sub-agent cannot read what is hidden either", async () => {
    const { world, model, turn } = await withCodex(transport);
    const secret = world.write(`${world.musterHome}/secret`, "HIDDEN-TEXT");
    const parent = [call("spawn_agent", { task_name: "helper", message: "Help" }), call("wait_agent")];
    const child = [run(`cat ${secret}`)];
    model.otherwise(
      ({ text }) => (text.includes("newly spawned child") ? child : parent).shift() ?? say("Done."),
    );
    expectCompleted(await turn("Delegate", { model: SCRIPTING_MODEL }));

    const seen = model.requests.flatMap(({ results }) => results).join();
    expect(seen).toContain("Permission denied");
    expect(seen).not.toContain("HIDDEN-TEXT");
  });

  test("what is hidden stays so, and whole, inside a folder that may be written", async () => {
    const { world, model, turn } = await withCodex(transport);
    const secret = world.write(`${world.musterHome}/secret`, "HIDDEN-TEXT");
    model.script(run(`cat ${secret}; touch made`));
    const options = { cwd: world.root };
    const first = await turn("Look", options);
    expect(world.exists("../made")).toBe(true);
    expect(model.last.text).not.toContain("HIDDEN-TEXT");
    expect(world.exists(`${world.env.CODEX_HOME}/history.jsonl`)).toBe(false);
    expectCompleted(await turn("Again", { ...options, resume: first.resume }));
  });

  test("Muster's tools take the place of a `muster mcp` in the user's settings", async () => {
    const { model, configure, turn } = await withCodex(transport);
    configure((config) => {
      config.mcp_servers = { muster: { command: "false", required: true } };
    });
    model.script(({ tools }) => ({
      calls: [{ ...tools.find(({ name }) => name.endsWith("recall")), name: "recall", input: {} }],
    }));
    const first = await turn("Recall", { tools: [recall] });
    expect(first.of("tool.call")).toMatchObject([{ name: "mcp__muster__recall" }]);
    expect(first.of("tool.result")).toMatchObject([{ output: "Nothing is remembered." }]);
  });

  test("Muster's tools are reached past a proxy", async () => {
    const proxy = await ScriptedModel.start();
    onTestFinished(() => proxy.close());
    const { model, turn } = await withCodex(transport, { env: { HTTP_PROXY: proxy.url } });
    model.script(call("recall"));
    const first = await turn("Recall", { tools: [recall] });
    expect(first.of("tool.result")).toMatchObject([{ output: "Nothing is remembered." }]);
  });

  test("commands can read neither the tools' token nor any copy of a conversation", async () => {
    const { world, model, turn } = await withCodex(transport);
    await turn("OTHER-SESSION");
    const processes = "cat /proc/*/environ /proc/*/cmdline | tr '\\0' '\\n'";
    const files = `grep -rlsaE 'OTHER-SESS[I]ON|Bearer [0-9a-f]{8}-|TOKEN="?[0-9a-f]{8}-' ${world.home}`;
    model.script(run(`${processes} | grep -E 'TOKE[N]=[0-9a-f]|Beare[r] [0-9a-f]'; ${files}; echo end`));
    const second = await turn("Look around", { tools: [recall] });
    expectCompleted(second);
    expect(second.of("tool.result")).toMatchObject([{ output: "end\n" }]);
  });
});
