import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { isUntouched } from "../../src/runtimes/checkpoint.ts";
import { expectCompleted, mentions } from "../conformance/subject.ts";
import { limit } from "../support/world.ts";
import { readThread, TRANSPORTS, withCodex } from "./support.ts";

const failure = (kind, message = /./) => ({ failure: { kind, message: expect.stringMatching(message) } });

describe.each(TRANSPORTS)("over %s", (transport) => {
  test("an archived thread is brought back", async () => {
    const { world, model, turn } = await withCodex(transport);
    const { resume } = await turn("FIRST");
    expect((await world.spawn("codex", ["archive", resume.id]).done).code).toBe(0);

    const next = await turn("SECOND", { resume });
    expectCompleted(next);
    expect(mentions(model.last, ["FIRST", "SECOND"])).toEqual(["FIRST", "SECOND"]);
    expect(next.usage).toEqual(model.bill([model.last]));
  });

  test("a thread that another Codex holds is busy, not gone", async () => {
    const { world, turn } = await withCodex(transport);
    const { resume } = await turn("First");
    const holder = world.spawn("codex", ["app-server"], { stdin: null });
    const send = (id, method, params) =>
      holder.child.stdin.write(`${JSON.stringify({ id, method, params })}\n`);
    send(1, "initialize", { clientInfo: { name: "holder", version: "1" } });
    send(2, "thread/resume", { threadId: resume.id, sandbox: "read-only" });
    await holder.printed(/"id":2,"result"/);
    expect((await turn("Second", { resume })).ended).toMatchObject(failure("busy"));

    holder.child.stdin.end();
    expectCompleted(await turn("Third", { resume }));
  });

  test("a thread goes on in Codex itself, and only that turn is not Muster's", async () => {
    const { model, transcripts, pathOf, turn, bare } = await withCodex(transport);
    const history = [
      { role: "user", text: "SEEDED" },
      { role: "assistant", text: "SEEDED", toolCalls: [{ id: "a", name: "Bash", input: {} }] },
      { role: "tool", callId: "a", text: "SEEDED", isError: false },
    ];
    const { resume } = await turn("FIRST", { history });
    expect(isUntouched(await pathOf(resume.id), resume.checkpoint), "needs no scan at the next resume").toBe(
      true,
    );
    const [, , ...args] = transcripts.resumeCommand(resume);
    await bare("OUTSIDE", ...args.slice(0, -1), "resume", resume.id);
    expectCompleted(await turn("THIRD", { resume, access: "full" }));

    const { entries, of, usage } = await readThread(transcripts, resume.id);
    expect(of("prompt")).toMatchObject([
      { text: "FIRST", own: true },
      { text: "OUTSIDE", own: false },
      { text: "THIRD", own: true },
    ]);
    expect(JSON.stringify(entries)).not.toContain("SEEDED");
    expect(usage).toEqual(model.bill());
  });

  test("a thread from Codex itself keeps its model, and gains Muster's instructions and directory", async () => {
    const { world, model, turn, bare } = await withCodex(transport);
    const id = await bare("First", "--model", "gpt-6-sol");
    const cwd = world.dir("not a repository");
    expectCompleted(await turn("Second", { resume: { id, checkpoint: null }, cwd, instructions: "ORDERS" }));

    expect(model.requests.map((request) => request.model)).toEqual(["gpt-6-sol", "gpt-6-sol"]);
    expect(mentions(model.last, ["ORDERS"])).toHaveLength(1);
    expect(model.last.text).toContain(`<cwd>${cwd}</cwd>`);
  });

  test("a limit says when it lifts", async () => {
    const { model, turn } = await withCodex(transport, { env: { TZ: process.env.TZ } });
    const minute = Math.ceil(Date.now() / 60_000) * 60_000;
    for (const resetsAt of [minute + 60_000, minute + 3 * 86_400_000]) {
      model.otherwise(limit(resetsAt));
      expect((await turn("Go")).ended.failure).toMatchObject({ kind: "limit", resetsAt });
    }
  });

  test("a thread whose provider was removed is reported, not replaced", async () => {
    const { turn, configure } = await withCodex(transport);
    const { resume } = await turn("First");
    configure((config) => {
      config.model_providers = {};
    });
    expect((await turn("Second", { resume })).ended).toMatchObject(failure("unavailable", /mock/));
  });
});

test("a rollout that Codex would resume with history missing is gone", async () => {
  const { model, pathOf, turn } = await withCodex();
  const { resume } = await turn("FIRST");
  const path = await pathOf(resume.id);
  const whole = readFileSync(path, "utf8");
  const lines = whole.split(/(?<=\n)/);

  for (const [damaged, checkpoint] of [
    [lines.slice(0, -4).join(""), resume.checkpoint],
    [whole.replace('"FIRST"', "_FIRST_"), resume.checkpoint],
    [lines[0], null],
    ["garbage\n", null],
  ]) {
    writeFileSync(path, damaged);
    expect((await turn("Go on", { resume: { ...resume, checkpoint } })).ended).toMatchObject(failure("gone"));
  }
  expect(model.requests).toHaveLength(1);

  writeFileSync(path, whole);
  appendFileSync(path, '{"timestamp":"torn');
  const next = await turn("SECOND", { resume });
  expect(mentions(model.last, ["FIRST", "SECOND"])).toEqual(["FIRST", "SECOND"]);
  expect(next.usage).toEqual(model.bill([model.last]));
});

test("a rollout that is deleted under a warm connection is gone", async () => {
  const { connect, pathOf } = await withCodex();
  const connection = connect();
  rmSync(await pathOf((await connection.run("First")).resume.id));
  expect((await connection.run("Second")).ended).toMatchObject(failure("gone"));
});

test("history from any runtime is seeded in a form that providers accept", async () => {
  const { model, turn } = await withCodex();
  const call = { id: `toolu|${"x".repeat(80)}`, name: "fs.read file", input: { path: "\ud83d" } };
  const step = [
    { role: "assistant", text: "", toolCalls: [call] },
    { role: "tool", callId: call.id, text: "half \ud83d pair", isError: false },
  ];
  expectCompleted(await turn("Go \ud83d", { history: [{ role: "user", text: "Read" }, ...step, ...step] }));

  const calls = model.last.items.filter(({ role }) => role === "call");
  expect(new Set(calls.map(({ id }) => id)).size).toBe(2);
  for (const { id, name } of calls) expect(`${id} ${name}`).toMatch(/^[\w-]{1,64} [\w-]{1,64}$/);
  expect(model.last.results).toEqual(["half \ufffd pair", "half \ufffd pair"]);
  expect(mentions(model.last, ["pair", "That was past", "Go \ufffd"]).slice(-3)).toEqual([
    "pair",
    "That was past",
    "Go \ufffd",
  ]);
});

test("a prompt past Codex's limit is refused before the thread takes anything", async () => {
  const { turn } = await withCodex();
  const refused = await turn("x".repeat(1_048_577));
  expect(refused.events).toMatchObject([failure("other", /1048576 characters/)]);
});

test("a connection takes over a thread at once from a Codex that is still exiting", async () => {
  const { model, connect } = await withCodex();
  let resume = null;
  for (const name of ["gpt-5.4", "gpt-5.5", "gpt-5.4"]) {
    const connection = connect({ resume, model: name });
    const turn = await connection.run(`Now on ${name}`);
    expect(turn.ended).toMatchObject({ status: "completed" });
    resume = turn.resume;
    await connection.close();
  }
  expect(model.last.text.match(/Now on/g)).toHaveLength(3);
});
