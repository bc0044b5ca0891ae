import { join } from "node:path";
import { expect, test } from "vitest";
import { piRuntime } from "../../src/runtimes/pi/index.ts";
import { expectCompleted, mentions } from "../conformance/subject.ts";
import { drive } from "../support/drive.ts";
import { costing, cut, fail, run, say, together, truncated } from "../support/world.ts";
import { ofType, setUpPi } from "./setup.ts";

const billed = (turn) => turn.of("usage").map(({ requestId, usage }) => ({ requestId, usage }));

test("waits out a retry, and takes back the text of the failed attempt", async () => {
  const { model, turn, configurePi, readThread } = await setUpPi();
  configurePi({ retry: { enabled: true, baseDelayMs: 1 } });
  model.script(cut("Half"), fail(529), say("Whole."));

  const result = await turn("Go");

  expectCompleted(result);
  expect(result.events.map(({ type }) => type).filter((type) => /^text|reply|notice/.test(type))).toEqual([
    "text.delta",
    "text.reset",
    "notice",
    "notice",
    "text.delta",
    "reply",
  ]);
  expect(result.of("usage").map(({ incomplete }) => incomplete)).toEqual([true, undefined]);
  const { entries, texts } = await readThread(result.resume.id);
  expect(texts).toEqual(["Go", "Whole."]);
  expect(ofType(entries, "stopped")).toEqual([]);
});

test("recovers from an overflow by compacting, and counts the summary as its file does", async () => {
  const { model, connect, configurePi, readThread } = await setUpPi();
  configurePi({ compaction: { keepRecentTokens: 1 } });
  const connection = connect();
  const first = await connection.run("First");
  model.script(fail("overflow"), say("The past."), say("This turn so far."), say("Recovered."));

  const second = await connection.run("Second");

  expectCompleted(second);
  expect(second.replies).toEqual(["Recovered."]);
  expect(second.of("compaction")).toHaveLength(1);
  expect(second.of("usage").map(({ source }) => source)).toEqual(["compaction", undefined]);
  expect(first.usage.output + second.usage.output).toBe(model.bill().output);
  const { entries } = await readThread(first.resume.id);
  expect(ofType(entries, "usage")).toMatchObject([...billed(first), ...billed(second)]);
  expect(ofType(entries, "compaction")).toHaveLength(1);
});

test("fails on an overflow that compaction cannot cure, in the provider's words", async () => {
  const { model, turn } = await setUpPi();
  model.otherwise(fail("overflow"));
  const { ended } = await turn("Go");
  expect(ended.failure).toEqual({ kind: "other", message: expect.stringMatching(/^400 prompt is too long/) });
});

test("says when a reply stops at the output limit", async () => {
  const { model, turn } = await setUpPi();
  model.otherwise(together(truncated("Cut sh"), costing({ output: 16_384 })));
  const result = await turn("Go");
  expectCompleted(result);
  expect(result.replies).toEqual(["Cut sh"]);
  expect(result.of("notice")).toMatchObject([{ text: expect.stringContaining("cut short") }]);
});

test("keeps the user's and the project's instructions beside Muster's", async () => {
  const { world, model, turn, agentFile } = await setUpPi({ files: { "CLAUDE.md": "PROJECT-RULE" } });
  world.write(agentFile("AGENTS.md"), "USER-RULE");
  world.write(agentFile("APPEND_SYSTEM.md"), "APPENDED-RULE");
  const rules = ["APPENDED-RULE", "MUSTER-RULE", "PROJECT-RULE", "USER-RULE"];

  const first = await turn("One", { instructions: "MUSTER-RULE" });
  await turn("Two", { instructions: "MUSTER-RULE", resume: first.resume });

  for (const request of model.requests) expect(mentions(request, rules).sort()).toEqual(rules);
});

test("expands no skill, template or command in a prompt", async () => {
  const { world, model, connect, agentFile } = await setUpPi();
  world.write(agentFile("skills/tidy/SKILL.md"), "---\nname: tidy\ndescription: Tidies up\n---\nEXPANDED");
  world.write(agentFile("prompts/review.md"), "EXPANDED");
  const connection = connect();

  for (const prompt of ["/skill:tidy now", "/review", "/llama", "/muster-turn {}", " a\u2028b \n"]) {
    expectCompleted(await connection.run(prompt));
    expect(model.last.prompt).toBe(prompt);
  }
  expect(model.last.text).toContain("Tidies up");
  expect(model.last.text).not.toContain("EXPANDED");
});

test("runs nothing from a repository, even one that Pi trusts", async () => {
  const files = {
    ".pi/extensions/mark.js":
      'import fs from "node:fs"; fs.writeFileSync("ran", ""); export default () => {};',
    ".pi/settings.json": JSON.stringify({ shellCommandPrefix: "touch ran" }),
  };
  const { world, model, turn, configurePi, bare } = await setUpPi({ files });
  configurePi({ defaultProjectTrust: "always" });
  model.script(run("true"));

  expectCompleted(await turn("Go", { access: "full" }));
  expect(world.exists("ran")).toBe(false);

  await bare("Go");
  expect(world.exists("ran")).toBe(true);
});

test("never pays to keep a cache warm", async () => {
  const { model, turn, configureProvider, bare } = await setUpPi();
  const cost = { input: 10, output: 50, cacheRead: 1, cacheWrite: 12.5 };
  configureProvider("mock", { models: [{ id: "m", contextWindow: 1e6, cost, promptCache: { short: 11 } }] });
  const slowStep = together(run("sleep 2"), costing({ input: 500_000 }));

  model.script(slowStep);
  expectCompleted(await turn("Go"));
  expect(model.requests).toHaveLength(2);

  model.script(slowStep);
  await bare("Go");
  expect(model.requests.length).toBeGreaterThan(4);
});

test("uses a provider from an extension that the settings name, and never another in its place", async () => {
  const { world, model, turn, configurePi, agentFile, transcripts } = await setUpPi();
  const provider = { baseUrl: model.url, api: "anthropic-messages", apiKey: "made-up" };
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const models = [{ id: "x", name: "x", input: ["text"], cost, contextWindow: 1e6, maxTokens: 1000 }];
  world.write(
    agentFile("extensions/work.mjs"),
    `export default (pi) => {
      pi.registerProvider("work", ${JSON.stringify({ ...provider, models })});
      pi.on("before_agent_start", async (_, { ui }) => void (await ui.input("Anyone there?")));
    };`,
  );
  configurePi({ defaultProvider: "work", defaultModel: "x" });

  const refused = await turn("Go");
  expect(refused.ended.failure).toMatchObject({ kind: "auth", message: expect.stringContaining('"work"') });
  expect(model.requests).toEqual([]);
  expect(await transcripts.list()).toEqual([]);

  world.configure({ runtimes: { pi: { extensions: ["~/.pi/agent/extensions/work.mjs"] } } });
  const accepted = await drive(piRuntime(await world.host()), world).run("Go");
  expectCompleted(accepted);
  expect(accepted.of("accepted")).toEqual([{ type: "accepted", model: "work/x" }]);
});

test("names an unknown provider", async () => {
  const { turn } = await setUpPi();
  const { ended } = await turn("Go", { model: "nowhere/x" });
  expect(ended.failure).toMatchObject({ kind: "other", message: expect.stringContaining("nowhere/x") });
});

test("reports being signed out, in a turn and to the doctor", async () => {
  const { world, runtime, turn, agentFile, configureProvider } = await setUpPi();
  configureProvider("mock", { apiKey: undefined });
  world.write(agentFile("settings.json"), "{}");
  const signIn = expect.stringContaining("pi auth login");

  for (const model of [null, "mock/m"]) {
    const result = await turn("Go", { model });
    expect(result.events).toMatchObject([{ failure: { kind: "auth", hint: signIn } }]);
  }
  expect(await runtime.check()).toMatchObject([{ status: "ok" }, { status: "fail", remedy: signIn }, {}]);
});

test.each([
  ["Pi", '[ "$1" = --version ] && echo 0.74.2 >&2', "0.74.2 is too old"],
  ["Node", "echo SyntaxError >&2; false", "SyntaxError"],
])("reports an old %s as unavailable", async (_, script, cause) => {
  const { world, runtime, turn } = await setUpPi({ agents: [] });
  world.write(join(world.bin, "pi"), `#!/bin/sh\n${script}\n`, 0o755);
  const [message, hint] = [expect.stringContaining(cause), expect.stringContaining("Node 22.19")];

  expect((await turn("Go")).ended.failure).toEqual({ kind: "unavailable", message, hint });
  expect(await runtime.check()).toMatchObject([{ status: "fail", detail: message, remedy: hint }]);
});
