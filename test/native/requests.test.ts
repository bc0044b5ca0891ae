import { symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { expectCompleted } from "../conformance/subject.ts";
import { call, costing, cut, fail, limit, read, say, think, together, truncated } from "../support/world.ts";
import { MODELS, native } from "./set-up.ts";

const itemsOf = (request, role) => request.items.filter((item) => item.role === role);

describe.each(MODELS)("on %s", (name) => {
  test("makes another runtime's history valid", async () => {
    const { model, turn } = await native({}, name);
    const calls = [
      ["", ""],
      ["same", "apply_patch"],
      ["same", "shell"],
      ["call_1|fc_1", "mcp.server/tool"],
      ["x".repeat(90), "y".repeat(90)],
    ].map(([id, name]) => ({ id, name, input: { half: "\ud83d" } }));
    const history = [
      { role: "assistant", text: " ", toolCalls: calls },
      ...calls.map(({ id }, n) => ({
        role: "tool",
        callId: id,
        text: n ? `${n}\ud83d` : "",
        isError: false,
      })),
      { role: "assistant", text: "", toolCalls: [] },
    ];
    expectCompleted(await turn("Go", { history }));

    const sent = itemsOf(model.last, "call");
    const ids = sent.map(({ id }) => id);
    expect(new Set(ids).size).toBe(calls.length);
    for (const { id, name } of sent) expect(`${id} ${name}`).toMatch(/^[\w-]{1,40} [\w-]{1,64}$/);
    expect(itemsOf(model.last, "result").map(({ id }) => id)).toEqual(ids);
    expect(model.last.results).toEqual(["[No output.]", "1\ufffd", "2\ufffd", "3\ufffd", "4\ufffd"]);
    expect(model.last.items[1].role).toBe("user");
    expect(model.last.items.filter(({ text }) => !text.trim())).toEqual([]);
    expect(model.last.raw).not.toContain("ud83d");
  });

  test("takes a cut reply back, tries again, and books both requests", async () => {
    const { model, turn } = await native({}, name);
    model.script(cut("Half"), say("Whole."));
    const result = await turn("Go");
    const shown = result.events.filter(({ type }) => /^text|reply/.test(type));
    expect(shown.map(({ type, text }) => text ?? type)).toEqual(["Half", "text.reset", "Whole.", "Whole."]);
    expect(result.of("usage").map(({ model, incomplete }) => [model, incomplete])).toEqual([
      [name, true],
      [name, undefined],
    ]);
    expect(result.usage).toEqual(model.bill());
  });

  test("says when a reply met the output limit", async () => {
    const { model, turn } = await native({}, name);
    model.script(truncated("As far as"));
    const result = await turn("Go");
    expect(result.replies).toEqual(["As far as"]);
    expect(result.of("notice")[0].text).toContain("output limit");
  });

  test("reads each earlier request from the cache, and prints no warning", async () => {
    const { world, model } = await native({}, name);
    model.script(together(say("Looking."), read("README.md")), say("Seen."));
    const chat = (prompt) => world.muster(["chat", "-s", "work", "--model", name, "--json", prompt]);
    const runs = [await chat("word ".repeat(2000)), await chat("Again")];
    expect(runs).toMatchObject([
      { code: 0, stderr: "" },
      { code: 0, stderr: "" },
    ]);
    const [first, ...later] = model.requests.map(({ charge }) => charge);
    for (const { cacheRead } of later)
      expect(cacheRead).toBeGreaterThan(0.9 * (first.input + first.cacheWrite));
    expect(model.last.raw.split("cache_control").length - 1).toBeLessThanOrEqual(4);
  });
});

test.each(MODELS.slice(0, 2))("%s gets its reasoning back within the turn only", async (name) => {
  const { model, turn } = await native({}, name);
  model.script(together(think("Hm."), read("README.md"), read("README.md")));
  await turn("Go");
  expect(itemsOf(model.last, "reasoning")).toMatchObject([{ text: `sealed_${model.requests[0].id}` }]);

  model.script(together(think("Hm."), read("README.md")), fail("encrypted content"));
  expectCompleted(await turn("Again"));
  expect(model.requests.slice(2).map((request) => itemsOf(request, "reasoning").length)).toEqual([0, 1, 0]);
});

test("asks OpenAI to store nothing", async () => {
  const { model, turn } = await native();
  await turn("Go");
  expect(model.last.body).toMatchObject({ store: false, include: ["reasoning.encrypted_content"] });
});

test("counts one-hour cache writes apart", async () => {
  const { model, turn } = await native({}, MODELS[1]);
  model.script(together(say("Done."), costing({ cacheWrite: 900, cacheWriteHour: 600 })));
  expect((await turn("Go")).of("usage")).toMatchObject([{ usage: { cacheWrite: 900 }, cacheWriteHour: 600 }]);
});

describe("retries", () => {
  test.each([
    ["as often as allowed", fail(529, { headers: { "retry-after-ms": "1" } }), 4],
    [
      "a 400 that the provider says to",
      fail(400, { headers: { "x-should-retry": "true", "retry-after": "0" } }),
      4,
    ],
    ["no 500 that the provider says not to", fail(500, { headers: { "x-should-retry": "false" } }), 1],
    ["nothing that needs a long wait", fail(429, { headers: { "retry-after": "3600" } }), 1],
    ["no empty account", fail(429, { code: "insufficient_quota" }), 1],
    ["no bad key", fail("bad key"), 1],
  ])("%s", async (_, refusal, requests) => {
    const { model, turn } = await native();
    model.otherwise(refusal);
    expect((await turn("Go")).ended.status).toBe("failed");
    expect(model.requests).toHaveLength(requests);
  });

  test("wait as long as they are told, until interrupted", async () => {
    const { model, connect } = await native();
    model.script(fail(429, { headers: { "retry-after": "45" } }));
    const running = connect().start("Go");
    expect((await running.event("notice")).text).toContain("Trying again in 45 s.");
    expect((await running.interrupt()).ended.status).toBe("interrupted");
    expect(model.requests).toHaveLength(1);
  });

  test("end with when a limit lifts, or with what to set", async () => {
    const { model, turn } = await native();
    const resetsAt = Date.now() + 7_200_000;
    model.script(limit(resetsAt), fail("overflow"));
    expect((await turn("Go")).ended.failure.resetsAt).toBeCloseTo(resetsAt, -5);
    expect((await turn("Go")).ended.failure.hint).toContain("[windows]");
    const { host } = new URL(model.url);
    await model.close();
    expect((await turn("Go")).ended.failure.message).toContain(host);
  });
});

test("stops at the step limit, with every call answered", async () => {
  const { model, turn } = await native({ settings: { runtimes: { native: { max_steps: 3 } } } });
  model.otherwise(read("README.md"));
  const result = await turn("Go");
  expect(result.ended.failure).toMatchObject({ kind: "other", hint: expect.stringContaining("max_steps") });
  expect(result.of("tool.result")).toHaveLength(3);
});

test("sends the project's instructions once each, from the root down, and none that is hidden", async () => {
  const files = { "AGENTS.md": "\uFEFFROOT\r\n", "CLAUDE.md": "ROOT\n", "app/CLAUDE.md": "INNER\n" };
  const { world, model, turn } = await native({ files });
  symlinkSync(world.write(`${world.musterHome}/kept.md`, "HIDDEN"), `${world.repo}/app/AGENTS.md`);
  await turn("Go", { cwd: `${world.repo}/app` });
  expect(model.last.text.match(/ROOT|INNER|HIDDEN|\r|\uFEFF/g)).toEqual(["ROOT", "INNER"]);
});

test("a key that the agent reads survives its edit, and is redacted in later turns", async () => {
  const key = `sk-proj-${"a1".repeat(16)}`;
  const { world, model } = await native({ files: { ".env": `KEY=${key}\nPORT=1\n` } });
  const rewrite = ({ results }) =>
    call("write", { path: ".env", content: results[0].replace("PORT=1", "PORT=2") });
  model.script(read(".env"), rewrite, say("Done."), rewrite);
  await world.muster(["chat", "-s", "work", "Change the port"]);
  await world.muster(["chat", "-s", "work", "Once more"]);
  expect(model.last.text).not.toContain(key);
  expect(model.last.results.at(-1)).toContain("redaction marker");
  expect(world.read(".env")).toBe(`KEY=${key}\nPORT=2\n`);
});
