import { appendFileSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { mark } from "../../src/core/marks.ts";
import { expectCompleted, mentions } from "../conformance/subject.ts";
import { run, say, until } from "../support/world.ts";
import { jsonLines, ofType, setUpPi } from "./setup.ts";

const WORDS = ["ALPHA", "BRAVO", "CHARLIE"];

test("takes a damaged file for a lost thread, which Pi would resume without a word", async () => {
  const { world, model, turn, pathOf } = await setUpPi();
  const { resume } = await turn("ALPHA");
  const path = await pathOf(resume.id);
  expect(statSync(path).mode & 0o777).toBe(0o600);
  const whole = world.read(path);
  const lines = whole.split(/(?<=\n)/);
  const brokenLine = lines.with(1, `#${lines[1].slice(1)}`).join("");

  for (const [text, checkpoint] of [
    [brokenLine, resume.checkpoint],
    [brokenLine, null],
    [whole.slice(0, -20), resume.checkpoint],
    [lines.slice(0, -1).join(""), resume.checkpoint],
    [lines.slice(1).join(""), null],
    [lines[0], null],
    [whole.replace(resume.id, "another"), null],
  ]) {
    world.write(path, text);
    const { events } = await turn("BRAVO", { resume: { id: resume.id, checkpoint } });
    expect(events).toMatchObject([{ failure: { kind: "gone" } }]);
    expect(world.read(path)).toBe(text);
  }
  expect(model.requests).toHaveLength(1);
});

test("resumes after Pi was killed in a command, with a line half written", async () => {
  const { world, model, turn, connect, pathOf } = await setUpPi();
  const { resume } = await turn("ALPHA");
  model.script(run("touch started; sleep 600"));
  const killed = connect({ resume, access: "full" }).start("BRAVO");
  await until(() => world.exists("started"));
  process.kill(world.processes().find(({ command }) => /^pi\b/.test(command)).pid, "SIGKILL");

  expect((await killed.done).ended.failure).toMatchObject({ kind: "other" });
  expect(world.processes()).toEqual([]);
  appendFileSync(await pathOf(resume.id), '{"type":"mess');
  expectCompleted(await turn("CHARLIE", { resume }));
  expect(mentions(model.last, WORDS)).toEqual(WORDS);
});

test("sees a turn taken outside, and the loss of its file, while it is warm", async () => {
  const { model, connect, bare, pathOf, readThread } = await setUpPi();
  const connection = connect();
  const { id } = (await connection.run("ALPHA")).resume;
  await bare("--session", await pathOf(id), "BRAVO");

  expectCompleted(await connection.run("CHARLIE"));

  expect(mentions(model.last, WORDS)).toEqual(WORDS);
  expect(ofType((await readThread(id)).entries, "prompt").map(({ own }) => own)).toEqual([true, false, true]);
  rmSync(await pathOf(id));
  expect((await connection.run("Again")).ended.failure.kind).toBe("gone");
});

test("adopts a thread of the user's, and follows it to a moved directory", async () => {
  const { world, model, turn, bare, transcripts, readThread } = await setUpPi();
  await bare("ALPHA");
  const [{ id, path }] = await transcripts.list();
  const { resume } = await turn("BRAVO", { resume: { id, checkpoint: null } });
  const { cursor } = await readThread(id);
  const original = world.read(path);
  expect(original).toContain("BRAVO");
  const moved = join(world.root, "moved elsewhere");
  renameSync(world.repo, moved);
  model.script(run("pwd"), say("Moved."));

  const result = await turn("CHARLIE", { resume, cwd: moved, access: "full" });

  expect(result.resume.id).toBe(id);
  expect(result.of("tool.result")[0].output.trim()).toBe(moved);
  expect(mentions(model.last, WORDS)).toEqual(WORDS);
  expect(world.read(path)).toBe(original);
  expect(await transcripts.list()).toHaveLength(1);
  expect((await readThread(id, cursor)).texts).toEqual(["CHARLIE", "Moved."]);
});

test("resumes a version 1 file, and reads on from where it was before Pi rewrote it", async () => {
  const { world, model, turn, agentFile, readThread } = await setUpPi();
  const timestamp = "2025-11-20T10:00:00.000Z";
  world.write(
    agentFile("sessions/--old--/2025-11-20T10-00-00-000Z_old.jsonl"),
    jsonLines([
      { type: "session", id: "old", timestamp, cwd: world.repo },
      { type: "message", timestamp, message: { role: "user", content: "ALPHA", timestamp: 1 } },
    ]),
  );
  const { cursor } = await readThread("old");

  expectCompleted(await turn("BRAVO", { resume: { id: "old", checkpoint: null } }));

  expect(mentions(model.last, WORDS)).toEqual(["ALPHA", "BRAVO"]);
  const { entries, texts } = await readThread("old", cursor);
  expect(texts).toEqual(["BRAVO", "Done."]);
  expect(ofType(entries, "damage")).toEqual([]);
});

test("seeds history in real roles, only with a prompt that Pi accepts, and hides it from the reader", async () => {
  const { model, turn, readThread, configureProvider } = await setUpPi();
  configureProvider("keyless", { apiKey: undefined });
  const callId = "call|from another provider";
  const history = [
    { role: "user", text: "BRAVO" },
    { role: "assistant", text: "", toolCalls: [{ id: callId, name: "exec_command", input: { cmd: "ls" } }] },
    { role: "tool", callId, text: "", isError: false },
    { role: "note", text: mark("recall", "A memory") },
  ];
  const first = await turn("ALPHA");
  const refused = await turn("CHARLIE", { resume: first.resume, history, model: "keyless/m" });
  expect(refused.events).toMatchObject([{ failure: { kind: "auth" } }]);

  expectCompleted(await turn("CHARLIE", { resume: first.resume, history, model: "mock/m" }));

  expect(mentions(model.last, WORDS)).toEqual(WORDS);
  expect(model.last.items.slice(-5)).toMatchObject([
    { role: "user", text: "BRAVO" },
    { role: "call", id: expect.stringMatching(/^[\w-]+$/) },
    { role: "result" },
    { role: "user", text: history[3].text },
    { role: "user", text: "CHARLIE" },
  ]);
  const { entries, texts } = await readThread(first.resume.id);
  expect(texts).toEqual(["ALPHA", "Done.", "CHARLIE", "Done."]);
  expect(entries.filter(({ type }) => /^(usage|tool)/.test(type))).toHaveLength(2);
});

test("a thread stays on its model, and fails when that has lost its key though another has one", async () => {
  const { model, turn, configureProvider } = await setUpPi();
  configureProvider("work", { models: [{ id: "private", contextWindow: 1e6 }] });
  const first = await turn("ALPHA", { model: "work/private" });
  const { resume } = await turn("BRAVO", { resume: first.resume });

  configureProvider("work", { apiKey: undefined, models: [{ id: "private", contextWindow: 1e6 }] });
  expect((await turn("CHARLIE", { resume })).ended.failure).toMatchObject({ kind: "auth" });
  expect(model.requests.map((request) => request.model)).toEqual(["private", "private"]);
});
