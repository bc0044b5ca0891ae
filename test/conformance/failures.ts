import { randomUUID } from "node:crypto";
import { rmSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { cut, fail, garbled, hang, limit, run, say } from "../support/world.ts";
import { capabilitiesOf, expectCompleted, mentions, type Subject, setUp } from "./subject.ts";

const AT_ONCE = { headers: { "retry-after-ms": "1", "retry-after": "0" } };

export function failureRows(subject: Subject) {
  test.each([
    ["a bad key", "auth", () => fail("bad key")],
    ["a usage limit", "limit", () => limit()],
    ["a 429", "limit", () => fail(429, AT_ONCE)],
    ["a 400", "other", () => fail(400)],
    ["a 500", "other", () => fail(500, AT_ONCE)],
  ])("fails on %s as `%s`, with what was spent before", async (_, kind, refusal) => {
    const { model, turn } = await setUp(subject);
    model.script(run("echo step"));
    model.otherwise(refusal());
    const failed = await turn("Go");

    expect(failed.ended).toMatchObject({
      status: "failed",
      failure: { kind, message: expect.stringMatching(/\w/) },
    });
    expect(failed.of("tool.result")).toHaveLength(1);
    expect(failed.replies).toEqual([]);
    expect(failed.usage).toEqual(model.bill());
  });

  test.each([
    ["cut", cut],
    ["garbled", garbled],
  ])("takes no %s stream for an answer, and can go on afterwards", async (_, fault) => {
    const { model, turn } = await setUp(subject);
    const first = await turn("PROMPT-1");
    model.otherwise(fault("Half a rep"));
    const failed = await turn("PROMPT-2", { resume: first.resume });
    expect(failed.ended).toMatchObject({ status: "failed", failure: { kind: "other" } });
    expect(failed.replies).toEqual([]);
    expect(failed.usage).toEqual(model.bill(model.requests.slice(1)));

    model.otherwise(say("Whole."));
    const next = await turn("PROMPT-3", { resume: failed.resume });
    expectCompleted(next);
    expect(mentions(model.last, ["PROMPT-1", "PROMPT-3"])).toEqual(["PROMPT-1", "PROMPT-3"]);
    expect(next.usage).toEqual(model.bill([model.last]));
  });

  test("takes error wording in a reply or a tool's output as text", async () => {
    const { model, turn } = await setUp(subject);
    const wording = "Error: no rollout found for thread id. No conversation found. 401 Unauthorized.";
    model.script(run(`echo '${wording}' >&2; exit 1`), say(wording));
    const first = await turn("Go");
    expectCompleted(first);
    expect(first.replies).toEqual([wording]);
  });

  test.each(["workspace-write", "full"])("stops a command and its children under %s", async (access) => {
    const { world, model, connect, turn } = await setUp(subject);
    model.script(run("sleep 300 & (setsid sleep 300 &); touch started; sleep 300"));
    const connection = connect({ access });
    const running = connection.start("Wait");
    await running.until(() => world.exists("started"));
    await running.interrupt();
    expect(running.ended.status).toBe("interrupted");
    expect(running.usage).toEqual(model.bill());
    await connection.close();
    await expect.poll(() => world.processes(), { timeout: 5000 }).toEqual([]);

    if (running.resume) expectCompleted(await turn("Go on", { access, resume: running.resume }));
  });

  test("stops while the model is silent, and before it has begun", async () => {
    const { world, model, connect } = await setUp(subject);
    model.otherwise(hang());
    for (const begun of [true, false]) {
      const connection = connect();
      const running = connection.start("Wait");
      if (begun) await running.until(() => model.last);
      await running.interrupt();
      expect(running.ended.status).toBe("interrupted");
      await connection.close();
    }
    await expect.poll(() => world.processes(), { timeout: 5000 }).toEqual([]);
  });

  if (capabilitiesOf(subject).thread) threadRows(subject);
}

function threadRows(subject: Subject) {
  const gone = { status: "failed", failure: { kind: "gone" } };

  test.each([
    ["deleted", rmSync],
    ["emptied", truncateSync],
  ])("reports a thread whose file was %s as gone", async (_, damage) => {
    const { model, runtime, turn } = await setUp(subject);
    const { resume } = await turn("Start");
    damage((await runtime.transcripts.find(resume.id)).path);

    expect((await turn("Go on", { resume })).ended).toMatchObject(gone);
    expect(model.requests).toHaveLength(1);
  });

  test("reports a thread that never was as gone", async () => {
    const { model, turn } = await setUp(subject);
    for (const id of [randomUUID(), "not-an-id"])
      expect((await turn("Go on", { resume: { id, checkpoint: null } })).ended).toMatchObject(gone);
    expect(model.requests).toEqual([]);
  });

  test("reports a thread that the provider can no longer read as gone", async () => {
    const { model, turn } = await setUp(subject);
    const { resume } = await turn("Start");
    model.otherwise(({ api }) => fail(api === "anthropic" ? "thinking signature" : "encrypted content"));
    expect((await turn("Go on", { resume })).ended).toMatchObject(gone);
  });

  test("reports a missing program as unavailable, with the remedy", async () => {
    const { runtime, turn } = await setUp(subject, { agents: [] });
    const { ended } = await turn("Go");
    expect(ended.failure).toMatchObject({ kind: "unavailable", hint: expect.stringContaining("install") });
    expect(await runtime.check()).toContainEqual(expect.objectContaining({ status: "fail" }));
  });
}
