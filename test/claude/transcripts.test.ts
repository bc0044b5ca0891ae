import { appendFileSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { addUsage, NO_USAGE } from "../../src/core/usage.ts";
import { PROJECT } from "../support/paths.ts";
import { call, cut, fail, hang, run, say, together } from "../support/world.ts";
import { bareTurn, readAll, withClaude, writeConfig } from "./set-up.ts";

/** As the ledger counts: the first report of each request. */
function total(entries) {
  const reports = entries.filter(({ type }) => type === "usage").reverse();
  return [...new Map(reports.map(({ requestId, usage }) => [requestId, usage])).values()].reduce(
    addUsage,
    NO_USAGE,
  );
}

const story = (entries) =>
  entries
    .filter(({ type }) => type !== "usage")
    .map((e) => `${e.type} ${e.text ?? e.name ?? e.output ?? e.status ?? ""}`.trim());

describe("transcripts that Claude Code wrote", () => {
  test("gives a thread's turns, and later only what is new", async () => {
    const { world, model, runtime, turn } = await withClaude();
    const { transcripts } = runtime;
    model.script(together(say("Looking."), run("echo seen")), say("Found."));
    const id = await bareTurn(world, "Look around", "--name", "The look");
    const file = await transcripts.find(id);
    expect(await transcripts.describe(file)).toEqual({
      cwd: world.repo,
      title: "The look",
      firstPrompt: "Look around",
      parentId: null,
    });
    expect(transcripts.resumeCommand(file)).toEqual(["claude", "--resume", id]);
    const first = await readAll(transcripts, file);
    expect(story(first.entries)).toEqual([
      "prompt Look around",
      "reply Looking.",
      "tool.call Bash",
      "tool.result seen",
      "reply Found.",
    ]);

    await turn("Mine", { resume: { id, checkpoint: null }, history: [{ role: "user", text: "Carried" }] });
    await bareTurn(world, "/context", "--resume", id);
    model.otherwise(fail(500));
    await bareTurn(world, "Theirs", "--resume", id);
    const later = await readAll(transcripts, file, first.cursor);
    expect(story(later.entries)).toEqual(["prompt Mine", "reply Done.", "prompt Theirs", "stopped failed"]);
    expect(later.of("prompt").map(({ own }) => own)).toEqual([true, false]);
    expect(total([...first.entries, ...later.entries])).toEqual(model.bill());
  });

  test("adds up to the bill across a sub-agent, a compaction and forks", async () => {
    const { world, model, runtime } = await withClaude();
    const { transcripts } = runtime;
    model.script(call("Agent", { description: "Help", prompt: "Look", run_in_background: false }));
    const id = await bareTurn(world, "One");
    await bareTurn(world, "Early fork", "--resume", id, "--fork-session");
    model.script(say("<summary>So far.</summary>"));
    await bareTurn(world, "/compact", "--resume", id);
    await bareTurn(world, "Late fork", "--resume", id, "--fork-session");

    const entries = [];
    const parents = [];
    for (const file of await transcripts.list()) {
      entries.push(...(await readAll(transcripts, file)).entries);
      parents.push((await transcripts.describe(file)).parentId);
    }
    expect(parents.sort()).toEqual([id, null, null, null]);
    expect(total(entries)).toEqual(model.bill());
    const main = await readAll(transcripts, await transcripts.find(id));
    expect(story(main.entries).filter((line) => /^(prompt|compaction)/.test(line))).toEqual([
      "prompt One",
      "compaction",
    ]);
  });

  test("takes half a reply for none, and counts its request as the live turn did", async () => {
    const { model, runtime, turn } = await withClaude();
    model.otherwise(cut());
    const live = await turn("Go");
    const { entries, of } = await readAll(
      runtime.transcripts,
      await runtime.transcripts.find(live.resume.id),
    );
    expect(story(entries)).toEqual(["prompt Go", "stopped failed"]);
    expect(of("usage")).toMatchObject(live.of("usage"));
  });

  test("marks a turn that was interrupted", async () => {
    const { model, runtime, connect } = await withClaude();
    model.script(hang());
    const turn = connect().start("Wait");
    await model.received(1);
    await turn.interrupt();
    const { entries } = await readAll(runtime.transcripts, await runtime.transcripts.find(turn.resume.id));
    expect(story(entries)).toEqual(["prompt Wait", "stopped interrupted"]);
  });
});

describe("transcripts in other shapes", () => {
  const user = (content, more = {}) => ({ type: "user", message: { content }, ...more });
  const block = (id, text, output_tokens, more = {}) => ({
    type: "assistant",
    message: {
      id,
      model: "m",
      content: [{ type: "text", text }],
      usage: { input_tokens: 10, output_tokens },
    },
    ...more,
  });
  const jsonl = (lines) =>
    lines.map((line) => `${typeof line === "string" ? line : JSON.stringify(line)}\n`).join("");

  async function written(...lines) {
    const { world, runtime } = await withClaude();
    writeConfig(world, "projects/p/thread.jsonl", jsonl(lines));
    const { transcripts } = runtime;
    const file = await transcripts.find("thread");
    return { transcripts, file, ...(await readAll(transcripts, file)) };
  }

  test("keeps what the user said, and skips the rest of the user's role", async () => {
    const { transcripts, file, entries } = await written(
      user("Caveat", { isMeta: true }),
      user("<command-name>/model</command-name>"),
      user("<local-command-stdout>Set</local-command-stdout>"),
      user("<bash-input>ls</bash-input>"),
      user(
        [
          { type: "text", text: "<ide_selection>x</ide_selection>" },
          { type: "image" },
          { type: "text", text: "Why?" },
        ],
        { uuid: "a" },
      ),
      block("1", "So.", 5),
      {
        type: "attachment",
        attachment: { type: "queued_command", commandMode: "prompt", prompt: "And this" },
      },
      {
        type: "attachment",
        attachment: { type: "queued_command", commandMode: "task-notification", prompt: "x" },
      },
      user("Why?", { uuid: "a" }),
      user(
        "<command-message>review</command-message><command-name>/review</command-name><command-args>12</command-args>",
      ),
      block("2", "Fine.", 5),
      user("Asked again after a rewind", { parentUuid: "a" }),
      { type: "ai-title", aiTitle: "A question" },
    );
    expect(story(entries)).toEqual([
      "prompt [image]\nWhy?",
      "reply So.",
      "prompt And this",
      "prompt /review 12",
      "reply Fine.",
      "prompt Asked again after a rewind",
    ]);
    expect(await transcripts.describe(file)).toMatchObject({
      title: "A question",
      firstPrompt: "[image]\nWhy?",
    });
  });

  test("counts a message once with its final usage, wherever reading stopped", async () => {
    const { transcripts, file, entries } = await written(
      user("Go"),
      block("1", "x".repeat(100_000), 1),
      block("side", "Aside", 1, { isSidechain: true }),
      block("1", "y".repeat(2_000_000), 40),
      block("side", "Aside", 9, { isSidechain: true }),
      block("2", "First", 1),
    );
    expect(total(entries)).toMatchObject({ input: 30, output: 50 });

    let cursor = null;
    const stepwise = [];
    for (let more = true; more; ) {
      const batches = transcripts.read(file, cursor);
      const { value, done } = await batches.next();
      await batches.return();
      more = !done;
      stepwise.push(...(value?.entries ?? []));
      cursor = value?.cursor ?? cursor;
    }
    expect(stepwise).toEqual(entries);
    appendFileSync(file.path, jsonl([block("2", "Second", 25)]));
    const grown = await readAll(transcripts, file, cursor);
    expect(total([...entries, ...grown.entries])).toMatchObject({ input: 30, output: 74 });
  });

  test("keeps every valid record around damage and unknown shapes", async () => {
    const odd = [
      { type: "new-kind" },
      { type: "user", message: 7 },
      { type: "assistant", message: { content: [null] } },
    ];
    const { entries } = await written(user("One"), "\0\0\0", '{"type":"user","mess', ...odd, user("Two"));
    expect(story(entries)).toEqual(["prompt One", "damage", "damage", "prompt Two"]);
  });

  test("takes no title from the summary of another thread", async () => {
    const summary = { type: "summary", summary: "Old", leafUuid: "elsewhere" };
    const { transcripts, file } = await written(summary, user("New"));
    expect(await transcripts.describe(file)).toMatchObject({ title: null, firstPrompt: "New" });
  });

  test("takes a file without a conversation for no transcript", async () => {
    const { transcripts, file } = await written({ type: "summary", summary: "Old" });
    expect(await transcripts.describe(file)).toBeNull();
    expect(await transcripts.find("../p/thread")).toBeNull();
  });
});

const PUBLIC = [join(PROJECT, "../shared/data/native")].filter(existsSync);

test.skipIf(PUBLIC.length === 0)("reads public transcripts of older releases (needs ../shared)", async () => {
  const { runtime } = await withClaude();
  const prompts = {};
  for (const name of readdirSync(PUBLIC[0]).filter((name) => name.startsWith("claude-"))) {
    const path = join(PUBLIC[0], name);
    const messages = readFileSync(path, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).message ?? {});
    const finals = [
      ...new Map(messages.filter(({ usage }) => usage).map(({ id, usage }) => [id, usage])).values(),
    ];
    const sum = (field) => finals.reduce((count, usage) => count + usage[field], 0);
    const calls = messages.flatMap(({ content }) => content).filter((block) => block?.type === "tool_use");

    const { of } = await readAll(runtime.transcripts, { id: name, path, size: statSync(path).size });
    expect(of("usage")).toHaveLength(finals.length);
    expect(total(of("usage"))).toEqual({
      input: sum("input_tokens"),
      cacheRead: sum("cache_read_input_tokens"),
      cacheWrite: sum("cache_creation_input_tokens"),
      output: sum("output_tokens"),
      reasoning: 0,
    });
    expect([of("tool.call").length, of("tool.result").length]).toEqual([calls.length, calls.length]);
    prompts[name] = of("prompt").length;
  }
  expect(prompts).toEqual({ "claude-1.0.98.jsonl": 1, "claude-2.1.12.jsonl": 1, "claude-2.1.33.jsonl": 3 });
});
