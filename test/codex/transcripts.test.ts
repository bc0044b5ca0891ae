import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { promptTokens } from "../../src/core/usage.ts";
import { mentions } from "../conformance/subject.ts";
import { AGENT_BIN, PROJECT } from "../support/paths.ts";
import { run, say } from "../support/world.ts";
import { readThread, TRANSPORTS, withCodex } from "./support.ts";

const SAMPLES = join(PROJECT, "../shared/data/native");
const ID = "019d78fc-c449-7300-92a1-1e92604a4f6a";
const FORK = "019d78fc-c449-7300-92a1-1e92604a4f6b";

const place = (world, id, text) =>
  world.write(`${world.env.CODEX_HOME}/sessions/2026/04/10/rollout-2026-04-10T20-02-04-${id}.jsonl`, text);
const jsonl = (...records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
const line = (type, payload) => ({ timestamp: "2026-04-10T20:02:04.000Z", type, payload });
const event = (type, rest) => line("event_msg", { type, ...rest });
const counts = (input) => ({
  input_tokens: input,
  cached_input_tokens: 0,
  output_tokens: input / 10,
  reasoning_output_tokens: 0,
  total_tokens: 1,
});
const count = (total, last) =>
  event("token_count", {
    info: { total_token_usage: counts(total), last_token_usage: counts(last), model_context_window: null },
  });
const meta = (id, cwd = "/work") =>
  line("session_meta", {
    id,
    cwd,
    timestamp: "2026-04-10T20:02:04.000Z",
    originator: "codex-tui",
    cli_version: "0.118.0",
    source: "cli",
    model_provider: "mock",
  });
const oldTurn = (text, ...counted) => [
  event("task_started", { turn_id: text }),
  line("turn_context", { turn_id: text, model: "gpt-5.4" }),
  event("user_message", { message: text }),
  event("agent_message", { message: `Re: ${text}` }),
  ...counted,
];

test("a thread made by Codex itself is listed, described and read, then only what is new", async () => {
  const { world, model, transcripts, bare } = await withCodex();
  expect(await transcripts.list()).toEqual([]);
  model.script(run("echo 42"), say("One."), say("Two."));
  const id = await bare("First");
  const names = ["Old name", "New name"].map((thread_name) => ({ id, thread_name }));
  world.write(`${world.env.CODEX_HOME}/session_index.jsonl`, jsonl(...names));

  const [file] = await transcripts.list();
  expect(file).toEqual(await transcripts.find(id));
  expect(await transcripts.describe(file)).toEqual({
    cwd: world.repo,
    title: "New name",
    firstPrompt: "First",
    parentId: null,
  });
  const first = await readThread(transcripts, id);
  expect(first.entries.map(({ type }) => type).join(" ")).toBe(
    "prompt tool.call usage tool.result reply usage",
  );
  expect(first.usage).toEqual(model.bill());

  await bare("Second", "resume", id);
  const grown = await readThread(transcripts, id, first.cursor);
  expect(grown.entries).toMatchObject([{ text: "Second", own: false }, { text: "Two." }, { type: "usage" }]);
  expect(grown.usage).toEqual(model.bill([model.last]));
  expect((await readThread(transcripts, id, grown.cursor)).entries).toEqual([]);
});

test("a fork has its source's history up to the fork, but only its own spend", async () => {
  const { model, transcripts, pathOf, bare, turn } = await withCodex();
  const source = await bare("Shared");
  const id = await bare("Forked", "fork", source);
  await bare("Later", "resume", source);

  const fork = await readThread(transcripts, id);
  expect(fork.texts("prompt")).toEqual(["Shared", "Forked"]);
  expect(fork.usage).toEqual(model.bill([model.requests[1]]));

  rmSync(await pathOf(source));
  expect((await turn("Go on", { resume: { id, checkpoint: null } })).ended.failure.kind).toBe("gone");
});

test.each(TRANSPORTS)("a compressed thread reads the same, and resumes over %s", async (transport) => {
  const { model, transcripts, pathOf, turn } = await withCodex(transport);
  const { resume } = await turn("FIRST");
  const plain = await readThread(transcripts, resume.id);
  const path = await pathOf(resume.id);
  const compress =
    "fs.writeFileSync(process.argv[1] + '.zst', zlib.zstdCompressSync(fs.readFileSync(process.argv[1])))";
  execFileSync(join(AGENT_BIN, "node"), ["-e", compress, path]);
  rmSync(path);

  expect((await readThread(transcripts, resume.id)).entries).toEqual(plain.entries);
  expect((await readThread(transcripts, resume.id, plain.cursor)).entries).toEqual([]);
  const next = await turn("SECOND", { resume });
  expect(mentions(model.last, ["FIRST", "SECOND"])).toEqual(["FIRST", "SECOND"]);
  expect(next.replies).toHaveLength(1);
  expect(next.usage).toEqual(model.bill([model.last]));
});

test.each(TRANSPORTS)(
  "a thread from an older Codex goes on over %s, with nothing twice",
  async (transport) => {
    const { world, model, transcripts, turn } = await withCodex(transport);
    place(world, ID, jsonl(meta(ID, world.repo), ...oldTurn("Old", count(1000, 1000))));
    model.script(run("true"), say("New reply."));
    const next = await turn("New", { resume: { id: ID, checkpoint: null }, model: "gpt-5.5" });
    expect(next.replies).toEqual(["New reply."]);
    expect(next.usage).toEqual(model.bill());

    const { of, texts, usage } = await readThread(transcripts, ID);
    expect(of("prompt").map(({ own }) => own)).toEqual([false, true]);
    expect(texts("reply")).toEqual(["Re: Old", "New reply."]);
    expect(promptTokens(usage)).toBe(1000 + promptTokens(model.bill()));
  },
);

test("running totals give each request once, through repeats, a reset and a copy in a fork", async () => {
  const { world, transcripts } = await withCodex();
  const turns = [
    ...oldTurn("a", event("token_count", { info: null }), count(1000, 1000), count(1000, 1000)),
    ...oldTurn("b", count(1000, 1000), count(3000, 2000), count(0, 0)),
    ...oldTurn("c", count(500, 500)),
  ];
  place(world, ID, jsonl(meta(ID), ...turns));
  place(world, FORK, jsonl(meta(FORK), meta(ID), ...turns, ...oldTurn("d", count(1200, 700))));

  const requests = (await readThread(transcripts, ID)).of("usage");
  expect(requests.map(({ model, usage }) => `${model} ${usage.input}`)).toEqual([
    "gpt-5.4 1000",
    "gpt-5.4 2000",
    "gpt-5.4 500",
  ]);
  expect((await readThread(transcripts, FORK)).of("usage")).toMatchObject([
    ...requests,
    { usage: { input: 700 } },
  ]);
});

test("damage is reported, and every good record is kept", async () => {
  const { world, transcripts } = await withCodex();
  const torn = jsonl(event("user_message", { message: "c" }));
  const path = place(
    world,
    ID,
    `${jsonl(meta(ID), ...oldTurn("a"))}\0\0\0${jsonl(line("unheard_of", {}), ...oldTurn("b"))}${torn.slice(0, 30)}`,
  );
  const first = await readThread(transcripts, ID);
  expect(first.texts("prompt")).toEqual(["a", "b"]);
  expect(first.of("damage")).toHaveLength(2);

  appendFileSync(path, torn.slice(30));
  expect((await readThread(transcripts, ID, first.cursor)).entries).toMatchObject([{ text: "c" }]);
  place(world, FORK, "not a transcript\n");
  expect(await transcripts.describe(await transcripts.find(FORK))).toBeNull();
});

test("the earliest format, which has no envelope, is read without Codex's own context", async () => {
  const { world, transcripts } = await withCodex();
  const message = (role, text) => ({ type: "message", role, content: [{ type: "input_text", text }] });
  place(
    world,
    ID,
    jsonl(
      { id: ID, timestamp: "2025-08-10T10:00:00Z" },
      { record_type: "state" },
      message("user", "<environment_context>here</environment_context>"),
      message("user", "List"),
      { type: "function_call", name: "shell", call_id: "c", arguments: '{"command":["ls"]}' },
      { type: "function_call_output", call_id: "c", output: '{"output":"no","metadata":{"exit_code":2}}' },
      message("assistant", "Nothing."),
    ),
  );
  expect((await readThread(transcripts, ID)).entries).toMatchObject([
    { type: "prompt", text: "List" },
    { type: "tool.call", name: "shell", input: { command: ["ls"] } },
    { type: "tool.result", output: "no\n[Exit code 2]", isError: true },
    { type: "reply", text: "Nothing." },
  ]);
});

test.for(["0.118.0", "0.139.0", "0.146.0"])(
  "a real rollout from %s matches a plain count",
  async (version, { skip }) => {
    skip(!existsSync(SAMPLES), `${SAMPLES} is not on this machine`);
    const { world, transcripts } = await withCodex();
    const text = readFileSync(join(SAMPLES, `codex-${version}.jsonl`), "utf8");
    place(world, ID, text);
    const payloads = text
      .trim()
      .split("\n")
      .map((each) => JSON.parse(each).payload);
    const tally = (pattern) => payloads.filter(({ type, item }) => pattern.test(item?.type ?? type)).length;
    const totals = payloads.flatMap(({ info }) => info?.total_token_usage ?? []);
    const total = totals.reduce((a, b) => (b.input_tokens > a.input_tokens ? b : a));

    const { of, usage } = await readThread(transcripts, ID);
    expect(of("damage")).toEqual([]);
    expect(of("prompt")).toHaveLength(tally(/^user_?message$/i));
    expect(of("tool.call")).toHaveLength(tally(/^(function|custom_tool|web_search)_call$/));
    expect([promptTokens(usage), usage.cacheRead, usage.output, usage.reasoning]).toEqual([
      total.input_tokens,
      total.cached_input_tokens,
      total.output_tokens,
      total.reasoning_output_tokens,
    ]);
  },
);
