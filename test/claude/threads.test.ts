import { appendFileSync, renameSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { claudeRuntime } from "../../src/runtimes/claude/index.ts";
import { drive } from "../support/drive.ts";
import { call, costing, cut, fail, hang, run, say, together, until } from "../support/world.ts";
import { bareTurn, expectCompleted, readAll, withClaude } from "./set-up.ts";

const DAMAGE = {
  "a broken line": (text) => text.replace(/^.*"FIRST".*$/gm, (line) => line.slice(0, 60)),
  "its last reply cut away": (text) => text.slice(0, text.lastIndexOf("\n", text.indexOf("ANSWER")) + 1),
};

test.each(Object.keys(DAMAGE))("takes a transcript with %s for gone, and sends nothing", async (kind) => {
  const { world, model, runtime, turn } = await withClaude();
  model.script(say("ANSWER"));
  const { resume } = await turn("FIRST");
  const { path } = await runtime.transcripts.find(resume.id);
  world.write(path, DAMAGE[kind](world.read(path)));
  expect((await turn("Next", { resume })).ended.failure.kind).toBe("gone");
  expect(model.requests).toHaveLength(1);
});

test("notices a transcript that goes while the process is warm", async () => {
  const { runtime, connect } = await withClaude();
  const connection = connect();
  const { resume } = await connection.run("One");
  rmSync((await runtime.transcripts.find(resume.id)).path);
  expect((await connection.run("Two")).ended.failure.kind).toBe("gone");
});

test("resumes after a turn taken outside, a torn last line and a move of the directory", async () => {
  const { world, model, runtime, turn } = await withClaude();
  const { resume } = await turn("PROMPT-1");
  await bareTurn(world, "PROMPT-2", "--resume", resume.id);
  appendFileSync((await runtime.transcripts.find(resume.id)).path, '{"parentUuid":"torn');
  const cwd = `${world.root}/moved`;
  renameSync(world.repo, cwd);
  expectCompleted(await turn("PROMPT-3", { resume, cwd }));
  expect(model.last.text.match(/PROMPT-\d/g)).toEqual(["PROMPT-1", "PROMPT-2", "PROMPT-3"]);
});

test("is busy while another Claude Code has the thread, and not once that is killed", async () => {
  const { world, model, turn } = await withClaude();
  const { resume } = await turn("One");
  model.script(hang());
  const other = world.spawn("claude", ["-p", "--resume", resume.id], { stdin: "Two" });
  await model.received(2);
  expect((await turn("Three", { resume })).ended.failure.kind).toBe("busy");
  await other.kill("SIGKILL");
  expectCompleted(await turn("Three", { resume }));
});

test("keeps the usage so far and leaves nothing running when Claude Code is killed", async () => {
  const { world, model, connect } = await withClaude();
  model.script(run("(setsid sleep 601 &); sleep 602"));
  const turn = connect({ access: "full" }).start("Go");
  await until(() => world.processes().some(({ command }) => command === "sleep 602"));
  process.kill(world.processes().find(({ command }) => command.includes("--print")).pid, "SIGKILL");
  await turn.done;
  expect(turn.ended.failure).toMatchObject({ kind: "other", message: expect.stringContaining("SIGKILL") });
  expect(turn.usage).toEqual(model.bill());
  await until(() => world.processes().length === 0);
});

test("leaves nothing running when Muster is killed, and goes on with the thread at once", async () => {
  const { world, model } = await withClaude();
  model.script(run("(setsid sleep 601 &); env -i sleep 602"));
  const first = world.start(["chat", "-s", "work", "--runtime", "claude", "--access", "full", "PROMPT-1"]);
  await until(() => world.processes().some(({ command }) => command === "sleep 602"));
  await first.kill("SIGKILL");
  const next = await world.muster(["chat", "-c", "work", "--json", "PROMPT-2"]);
  expect(next.ended).toMatchObject({ status: "completed", thread: { state: "resumed" } });
  expect(model.last.text.match(/PROMPT-\d/g)).toEqual(["PROMPT-1", "PROMPT-2"]);
  await until(() => world.processes().length === 0);
});

test("runs a background command within the turn, so that no second turn starts", async () => {
  const { model, connect } = await withClaude();
  const connection = connect();
  model.script(run("echo late", { run_in_background: true }), say("One."), say("Two."));
  expect((await connection.run("First")).replies).toEqual(["One."]);
  expect((await connection.run("Second")).replies).toEqual(["Two."]);
  expect(model.requests).toHaveLength(3);
});

test("drops the deltas of a stream that is tried again, and counts both attempts", async () => {
  const { model, turn } = await withClaude();
  model.script(cut("Half"), say("Whole."));
  const result = await turn("Go");
  const text = result.events.filter(({ type }) => type.startsWith("text.") || type === "reply");
  expect(text.map(({ type }) => type)).toEqual(["text.delta", "text.reset", "reply"]);
  expect(result.of("usage").map(({ incomplete }) => incomplete)).toEqual([true, undefined]);
  expect(result.usage).toEqual(model.bill());
});

test("gives up on a refused key after one retry", async () => {
  const { model, turn } = await withClaude({ env: { CLAUDE_CODE_MAX_RETRIES: "10" } });
  model.otherwise(fail("bad key"));
  expect((await turn("Go")).ended.failure.kind).toBe("auth");
  expect(model.requests.length).toBeLessThan(4);
});

test("says so when Claude Code moves to another model", async () => {
  const { model, turn } = await withClaude();
  model.otherwise((request) =>
    request.model === model.requests[0].model
      ? fail(400, { status: 404, type: "not_found_error" })
      : say("Done."),
  );
  const result = await turn("Go");
  expect(result.of("notice")).toMatchObject([
    { text: expect.stringContaining(`went on with ${model.last.model}`) },
  ]);
});

test("counts sub-agents, one-hour cache writes and compaction once, under the transcript's ids", async () => {
  const { model, runtime, turn } = await withClaude();
  const hourly = costing({ cacheWrite: 900, cacheWriteHour: 700 });
  model.script(
    together(call("Agent", { description: "Help", prompt: "Look" }), hourly),
    together(say("Looking."), run("ls"), hourly),
    say("Nothing there."),
  );
  const first = await turn("One");
  expect(first.of("usage").map(({ source }) => source)).toEqual([
    undefined,
    undefined,
    "subagent",
    "subagent",
  ]);
  expect(first.usage).toEqual(model.bill());

  const { resume } = await turn("Two", { resume: first.resume });
  const before = model.requests.length;
  model.script(fail("overflow"), together(say("<summary>So far.</summary>"), hourly));
  const last = await turn("Three", { resume });
  expect(last.of("compaction")).toHaveLength(1);
  expect(last.replies).toEqual(["Done."]);
  expect(last.usage).toEqual(model.bill(model.requests.slice(before)));
  expect(last.of("usage").at(-1)).toMatchObject({ source: "compaction", cacheWriteHour: 700 });

  const onDisk = [];
  for (const file of await runtime.transcripts.list())
    onDisk.push(...(await readAll(runtime.transcripts, file)).of("usage"));
  for (const report of [...first.of("usage"), ...last.of("usage")])
    expect(onDisk.filter(({ requestId }) => requestId === report.requestId)).toMatchObject([report]);
});

test.each([
  ["opens another thread", 's/"session_id":"./"session_id":"x/', "gone"],
  ["starts, but is too old", 's/"claude_code_version":"[0-9.]*/"claude_code_version":"2.0.1/', "unavailable"],
])("stops a Claude Code that %s", async (_, rewrite, kind) => {
  const { world, model } = await withClaude();
  const command = world.write("altered", `#!/bin/sh\nclaude "$@" | sed -u '${rewrite}'`, 0o755);
  world.configure({ runtimes: { claude: { command } } });
  model.otherwise(hang());
  const result = await drive(claudeRuntime(await world.host()), world).run("Go");
  expect(result.events).toMatchObject([{ type: "ended", failure: { kind } }]);
});
