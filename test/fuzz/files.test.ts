import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { inspect } from "node:util";
import fc from "fast-check";
import { parse, stringify } from "smol-toml";
import { expect, test } from "vitest";
import { parseSettings } from "../../src/core/settings-file.ts";
import { benchmark, verifyReceipt } from "../../src/index.ts";
import { extendChain } from "../../src/session/chain.ts";
import { closingFor } from "../../src/session/transfer/format.ts";
import { chat } from "../support/record.ts";
import { createWorld, say, write } from "../support/world.ts";
import { edit, edited, runs, textOf } from "./hostile.ts";
import { expectUsable, library, unlessRefused } from "./set-up.ts";

const anyLine = fc.noBias(fc.nat());
const withEdit = (records: unknown[], line: number, change) =>
  records
    .map((record, at) => (at === line % records.length ? edited(record, change) : JSON.stringify(record)))
    .join("\n");

async function withTurn() {
  const world = await createWorld();
  world.model.script(write("notes.txt", "heron\n"), say("Wrote the notes."));
  await chat(world, "-s", "work", "--runtime", "native", "Write the notes");
  const muster = await library(world);
  const file = await text(muster.sessions.export("work"));
  return {
    world,
    muster,
    records: file
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  };
}

test("an edited export is refused, or was not changed", async () => {
  const { world, records } = await withTurn();
  const there = await library(world, { home: world.dir("there") });
  const property = fc.asyncProperty(anyLine, edit, async (line, change) => {
    const file = withEdit(records, line, change);
    if (!(await unlessRefused(() => there.sessions.import(Readable.from([file]))))) return;
    expect(file.split("\n").map((each) => JSON.parse(each))).toEqual(records);
    await there.sessions.delete("work");
  });
  await fc.assert(property, runs(300));
  expect(await there.sessions.list()).toEqual([]);
});

test("an export with a forged chain is refused, or gives a sound session", async () => {
  const { world, muster, records } = await withTurn();
  const elsewhere = await library(world, { home: world.dir("there") });
  const events = records
    .slice(1, -1)
    .map(({ seq, turn, type, at, payload }) => ({ seq, turn, type, at, ...payload }));
  let sessions = 0;
  const property = fc.asyncProperty(anyLine, edit, async (line, change) => {
    // A file this deep cannot be forged here, and the test above has it.
    fc.pre(change.value.length < 10_000);
    const lines = withEdit([{ ...records[0], name: `s${++sessions}` }, ...events], line, change).split("\n");
    const [header, ...rest] = lines.map((each) => ({ ...JSON.parse(each) }));
    fc.pre(
      rest.every((event) =>
        [event.seq, event.turn, event.type, event.at].every((key) => !(key instanceof Object)),
      ),
    );
    const links = extendChain("", rest);
    const closing = closingFor(header, { events: links.length, erased: 0, head: links.at(-1).hash });
    const file = [header, ...links.map((link) => ({ ...link, payload: JSON.parse(link.payload) })), closing];
    const source = Readable.from(file.map((each) => `${JSON.stringify(each)}\n`));
    const imported = await unlessRefused(() => muster.sessions.import(source, { as: `s${sessions}` }));
    if (imported) await expectUsable(muster, imported.name, elsewhere);
  });
  await fc.assert(property, runs(200));
  expect(await muster.verify()).toMatchObject({ ok: true, faults: [] });
});

test("an edited receipt is refused, or has another digest", async () => {
  const { world, muster } = await withTurn();
  const receipt = await muster.changes.receipt("work");
  const genuine = await verifyReceipt(receipt, world.repo);
  const property = fc.asyncProperty(edit, async (change) => {
    const file = edited(JSON.parse(receipt), change);
    const verdict = await unlessRefused(() => verifyReceipt(file, world.repo));
    expect(verdict?.receipt === genuine.receipt).toBe(file === receipt);
  });
  await fc.assert(property, runs(600));
});

test("a memory file goes in whole or not at all", async () => {
  const { memory } = await library(await createWorld());
  const record = { text: "Herons nest here", createdAt: "2025-03-31", scopes: ["user"], pinned: false };
  const file = fc.oneof(
    edit.map((change) => withEdit([record, record], 1, change)),
    textOf("- ", "\n- ", "1. ", "# ", "```", "[x] ", "<!--", "-->", "---", '{"text":"', '"}', "heron"),
  );
  let held = 0;
  const property = fc.asyncProperty(file, async (content) => {
    held += (await unlessRefused(() => memory.import(content)))?.added ?? 0;
    expect(await memory.list()).toHaveLength(held);
  });
  await fc.assert(property, runs(400));
  expect(held).toBeGreaterThan(0);
});

test("a benchmark transcript is refused, or has finite scores", async () => {
  const world = await createWorld();
  const messages = [
    { role: "user", text: "Read a.ts", t: 1 },
    { role: "assistant", text: "", t: 2, toolCalls: [{ id: "1", name: "read", input: { path: "a.ts" } }] },
    { role: "tool", text: "const heron = 1;", t: 3, toolCallId: "1", isError: false },
    { role: "assistant", text: "It sets heron.", t: 4 },
  ];
  const property = fc.asyncProperty(anyLine, edit, async (line, change) => {
    const transcripts = world.write("../transcript.jsonl", withEdit(messages, line, change));
    const scores = await unlessRefused(() => benchmark({ env: world.env, transcripts }));
    expect(inspect(scores, { depth: null })).not.toMatch(/NaN|Infinity/);
  });
  await fc.assert(property, runs(300));
});

test("settings are refused, or are what the file says", async () => {
  const lines = stringify({
    runtime: "pi",
    windows: { m: 1000 },
    prices: { m: { input: 1, output: 2 } },
    providers: { p: { base_url: "http://127.0.0.1:1" } },
    observer: { prune: ["a"], max_files: 5 },
  }).split("\n");
  const oddLine = fc.oneof(
    edit.map(({ value }) => `runtime = ${value.replaceAll('":', '"=')}`),
    edit.map(({ value }) => `input = ${value}`),
    textOf(
      "[",
      "]",
      "=",
      ".",
      "__proto__",
      "windows",
      "runtime",
      "'''",
      "1",
      "inf",
      "nan",
      "{",
      "}",
      "1979-05-27",
    ),
    fc.constantFrom(
      "[windows.__proto__]",
      "__proto__ = 1",
      "[__proto__]\npolluted = 1",
      `[${"a.".repeat(20_000)}a]`,
    ),
  );
  const property = fc.asyncProperty(anyLine, oddLine, async (line, odd) => {
    const source = lines.with(line % lines.length, odd).join("\n");
    const settings = await unlessRefused(() => parseSettings(source, "config.toml"));
    if (settings) expect(settings.runtime).toBe(parse(source).runtime?.trim());
    expect({}).not.toHaveProperty("polluted");
  });
  await fc.assert(property, runs(600));
});
