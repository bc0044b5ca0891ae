import { describe, expect, test } from "vitest";
import { expectCompleted } from "../conformance/subject.ts";
import { call, cut, fail, run, say } from "../support/world.ts";
import { readAll, SCRIPTING_MODEL, TRANSPORTS, withCodex } from "./support.ts";

const idsOf = (reports) => reports.map(({ requestId }) => requestId).sort();

describe.each(TRANSPORTS)("over %s", (transport) => {
  test("every request is counted once through an overflow and the compaction after it", async () => {
    const { model, turn } = await withCodex(transport);
    model.script(run("true"), fail("overflow"), say("A summary."), say("Answer."));
    const overflowed = await turn("First", { instructions: "ORDERS" });
    expect(overflowed.ended.failure.kind).toBe("other");
    expect(overflowed.usage).toEqual(model.bill());

    const next = await turn("Second", { resume: overflowed.resume, instructions: "ORDERS" });
    expect(next.replies).toEqual(["Answer."]);
    expect(next.of("compaction")).toHaveLength(1);
    expect(next.of("usage").map(({ source }) => source)).toEqual(["compaction", undefined]);
    expect(next.usage).toEqual(model.bill(model.requests.slice(2)));
    expect(model.last.text).toContain("ORDERS");
  });

  test("a sub-agent's spend is counted, and its words and its end are not the turn's", async () => {
    const { model, transcripts, turn } = await withCodex(transport);
    const moves = [
      call("spawn_agent", { task_name: "helper", message: "Help" }),
      call("wait_agent"),
      say("Parent."),
    ];
    model.otherwise(({ text }) => (text.includes("newly spawned child") ? say("Child.") : moves.shift()));
    const first = await turn("Delegate", { model: SCRIPTING_MODEL });

    expect(first.replies).toEqual(["Parent."]);
    expect(first.usage).toEqual(model.bill());
    expect(first.of("usage").filter(({ source }) => source === "subagent")).toHaveLength(1);

    const files = await transcripts.list();
    const infos = await Promise.all(files.map((file) => transcripts.describe(file)));
    expect(new Set(infos.map(({ parentId }) => parentId))).toEqual(new Set([null, first.resume.id]));
    const read = await Promise.all(files.map((file) => readAll(transcripts, file)));
    expect(idsOf(read.flatMap(({ of }) => of("usage")))).toEqual(idsOf(first.of("usage")));
  });
});

test("a change of model books its compaction to the model that wrote it", async () => {
  const { model, turn } = await withCodex();
  const { resume } = await turn("First");
  const next = await turn("Second", { resume, model: "gpt-6-sol" });
  const requests = model.requests.slice(1);
  expect(requests.at(-1).model).toBe("gpt-6-sol");
  expect(next.of("usage").map((report) => report.model)).toEqual(requests.map((request) => request.model));
  expect(next.usage).toEqual(model.bill(requests));
});

test("a retried stream takes back its text, and marks the spend as incomplete", async () => {
  const { model, configure, turn } = await withCodex();
  configure((config) => {
    config.model_providers.mock.stream_max_retries = 1;
  });
  model.script(cut("Half"), say("Whole."));
  const first = await turn("Go");

  expectCompleted(first);
  expect(first.events.filter(({ type }) => /^text|^reply/.test(type))).toEqual([
    { type: "text.delta", text: "Half" },
    { type: "text.reset" },
    { type: "text.delta", text: "Whole." },
    { type: "reply", text: "Whole." },
  ]);
  expect(first.of("usage").map(({ incomplete }) => incomplete)).toEqual([true, undefined]);
});
