import { readdirSync } from "node:fs";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { openMuster } from "../../src/index.ts";
import { extendChain } from "../../src/session/chain.ts";
import { createSession } from "../../src/session/create.ts";
import { SessionLog } from "../../src/session/log.ts";
import { closingFor } from "../../src/session/transfer/format.ts";
import { openServices } from "../../src/store/services.ts";
import { chat, query, storeBytes } from "../support/record.ts";
import { createWorld, hang, run, say, write } from "../support/world.ts";
import { Rollout } from "./rollout.ts";
import { exchanges, show, spent } from "./set-up.ts";

const NATIVE = ["--runtime", "native", "--model", "responses/gpt-5.5"];
const KEY = `sk-proj-${"a1".repeat(20)}`;

const HEADER = {
  ...{ format: "muster-session", version: 1, name: "gift", cwd: "/", createdAt: 1, runtime: "native" },
  ...{ models: { native: "responses/gpt-5.5" }, context: "keep", fold: "balanced", budgetUsd: null },
};

/** A file with a sound chain, such as anyone could write. */
function forged(events: object[], changes = {}) {
  const all = [{ type: "turn.started", runtime: "native" }, ...events];
  const links = extendChain(
    "",
    all.map((event, index) => ({ seq: index + 1, turn: 1, at: 1, ...event })),
  );
  const header = { ...HEADER, ...changes };
  const closing = closingFor(header, { events: links.length, erased: 0, head: links.at(-1).hash });
  const lines = [header, ...links.map((link) => ({ ...link, payload: JSON.parse(link.payload) })), closing];
  return lines.map((line) => `${JSON.stringify(line)}\n`).join("");
}

async function library(world, options = {}) {
  const muster = await openMuster({ env: world.env, cwd: world.repo, ...options });
  onTestFinished(() => muster.close());
  return muster;
}

async function withExport() {
  const world = await createWorld();
  await world.muster(["memory", "add", "The notes are kept by Ottoline"]);
  world.model.script(write("notes.txt", "heron\n"), say("Wrote the notes."));
  await chat(world, "-s", "work", ...NATIVE, "--access", "full", "--role", "ops", "Write the notes");
  return { world, file: (await world.muster(["sessions", "export", "work"])).stdout };
}

test("export then import is lossless", async () => {
  const world = await createWorld();
  const words = fc.string({
    unit: fc.oneof(fc.string({ unit: "binary", maxLength: 1 }), fc.constantFrom(...'\0\n\r\u2028\ud800"\\')),
  });
  const count = fc.nat(1e6);
  const usage = fc.record({
    input: count,
    cacheRead: count,
    cacheWrite: count,
    output: count,
    reasoning: count,
  });
  const event = fc.oneof(
    fc.record({ type: fc.constantFrom("prompt", "reply", "note", "notice"), text: words }),
    fc.record({
      type: fc.constant("tool.call"),
      id: words,
      name: words,
      input: fc.dictionary(words, fc.jsonValue()),
    }),
    fc.record({ type: fc.constant("tool.result"), id: words, output: words, isError: fc.boolean() }),
    fc
      .record({ usage, costUsd: fc.option(fc.double({ min: 0, max: 50, noNaN: true })) })
      .map((spend) => ({ type: "usage", runtime: "pi", model: "m", ...spend })),
    fc.constantFrom(
      { type: "turn.started", runtime: "pi" },
      { type: "compaction" },
      { type: "turn.ended", status: "interrupted", runtime: "pi", model: "m" },
    ),
  );
  const services = await openServices({ env: world.env });
  onTestFinished(() => services.store.close());
  const [here, there] = [await library(world), await library(world, { home: world.dir("there") })];
  let sessions = 0;
  const property = fc.asyncProperty(fc.array(event, { maxLength: 30, size: "max" }), async (events) => {
    const name = `session ${++sessions}`;
    const session = await createSession(services.store.db, services, name, {
      cwd: world.repo,
      checkout: world.repo,
      runtime: "pi",
    });
    await new SessionLog(services, session).append([{ type: "turn.started", runtime: "pi" }, ...events]);
    const file = await text(here.sessions.export(name));
    await there.sessions.import(Readable.from([file]));
    expect(await text(there.sessions.export(name))).toBe(file);
    expect(await there.sessions.show(name, { count: 99 })).toEqual(
      await here.sessions.show(name, { count: 99 }),
    );
  });
  await fc.assert(property, { seed: 7, numRuns: 40 });
  expect(await there.verify()).toMatchObject({ ok: true, sessions: 40 });
});

test("a session continues on another machine, with its receipts and none of its rights", async () => {
  const { world, file } = await withExport();
  expect(world.model.last.text).toContain("Ottoline");
  expect(file).not.toContain("Ottoline");
  const other = await createWorld();
  const saved = other.write("../work.jsonl", `\ufeff${file.replaceAll("\n", "\r\n")}\r\n`);
  expect(await query(other, "sessions", "import", saved)).toMatchObject({ name: "work", turns: 1 });
  expect(await show(other, "work")).toMatchObject({
    cwd: other.repo,
    access: "workspace-write",
    roles: [],
    threads: [],
  });
  expect(await spent(other)).toEqual(world.model.bill());
  expect((await other.muster(["receipt", "work"])).stdout).toBe(
    (await world.muster(["receipt", "work"])).stdout,
  );

  other.write("notes.txt", "heron\n");
  expect((await other.muster(["undo", "work", "--yes"])).code).toBe(5);
  expect(other.read("notes.txt")).toBe("heron\n");
  const moved = other.repository("moved");
  other.model.script(run("pwd"), say("Here."));
  await chat(other, "-c", "work", "--cwd", moved, "--runtime", "codex", "Where are we?");
  expect(other.model.last.text).toContain("Wrote the notes.");
  expect(other.model.last.text).toContain(moved);
  expect((await other.muster(["verify"])).code).toBe(0);
});

test("a second copy does not count its spend twice, and its chain is still whole", async () => {
  const { world, file } = await withExport();
  const taken = await world.muster(["sessions", "import", "-"], { stdin: file });
  expect([taken.code, taken.stderr]).toEqual([2, expect.stringContaining("--as")]);
  const copied = await world.muster(["sessions", "import", "-", "--as", "copy"], { stdin: file });
  expect(copied.stderr).toContain("2 requests");
  expect(await spent(world)).toEqual(world.model.bill());
  expect(await query(world, "verify")).toMatchObject({ ok: true, erased: 2 });

  const again = (await world.muster(["sessions", "export", "copy"])).stdout;
  const there = await library(world, { home: world.dir("there") });
  await there.sessions.import(Readable.from([again]));
  expect(await text(there.sessions.export("copy"))).toBe(again);
});

test("a thread that was adopted on both machines is counted once", async () => {
  const [here, there] = [await createWorld(), await createWorld()];
  for (const world of [here, there]) {
    const rollout = new Rollout(1);
    rollout.write(world, rollout.header(world.repo), rollout.exchange("First", "One."));
    if (world === there) rollout.append(world, rollout.exchange("Second", "Two.", 500));
    await query(world, "adopt", "--all");
  }
  const stdin = (await there.muster(["sessions", "export", "first"])).stdout;
  const { json } = await here.muster(["sessions", "import", "-", "--as", "copy", "--json"], { stdin });
  expect(json).toMatchObject({ turns: 2, requestsLeftOut: 1 });
  expect(await spent(here)).toEqual(await spent(there));
  expect(await query(here, "verify")).toMatchObject({ ok: true });
});

test("a file that is slow to arrive keeps no other writer waiting, and leaves no copy behind", async () => {
  const world = await createWorld();
  const home = world.dir("there");
  const muster = await library(world, { home });
  const long = Array.from({ length: 5 }, (_, n) => ({ type: "reply", text: `word${n} `.repeat(200_000) }));
  const file = forged(long);
  async function* slowly() {
    yield file.slice(0, -20);
    const added = await world.muster(["memory", "add", "Meanwhile"], { env: { MUSTER_HOME: home } });
    expect(added.code, added.stderr).toBe(0);
    expect(readdirSync(home).join()).not.toContain("spool");
    yield file.slice(-20);
  }
  await muster.sessions.import(slowly());
  expect((await text(muster.sessions.export("gift"))).split("\n").slice(1, -2)).toHaveLength(6);
  expect(await muster.verify()).toMatchObject({ ok: true, events: 6 });
});

test("a killed turn, its recovered usage and a fork all move whole", async () => {
  const world = await createWorld();
  world.model.script(run("echo hi > a.txt"), hang());
  const running = world.start(["chat", "--json", "-s", "work", "--runtime", "codex", "Begin"]);
  await world.model.received(2);
  running.kill("SIGKILL");
  await running.done;
  const other = await createWorld();
  const move = async (name: string, as: string) => {
    const stdin = (await world.muster(["sessions", "export", name])).stdout;
    const { code, stderr } = await other.muster(["sessions", "import", "-", "--as", as], { stdin });
    expect(code, stderr).toBe(0);
  };
  await move("work", "midway");
  await chat(world, "-c", "work", "Go on");
  await query(world, "sessions", "fork", "work", "branch");
  await chat(world, "-c", "branch", ...NATIVE, "Try another way");
  for (const name of ["work", "branch"]) {
    await move(name, name);
    expect(await exchanges(other, name)).toEqual(await exchanges(world, name));
  }
  expect(await spent(other)).toEqual(await spent(world));
  await chat(other, "-c", "midway", ...NATIVE, "Where were we?");
  expect(other.model.last.text).toContain("echo hi > a.txt");
  for (const each of [world, other]) expect((await query(each, "verify")).faults).toEqual([]);
});

test("an edited, reordered or cut-off export is refused, with nothing stored", async () => {
  const { world, file } = await withExport();
  const lines = file.trimEnd().split("\n");
  const erased = JSON.stringify({ ...JSON.parse(lines[2]), salt: null, payload: null });
  const home = world.dir("there");
  const there = await library(world, { home });
  const files = {
    "event 2 has been changed": file.replace("Write the notes", "Wipe the disk"),
    "event 2 is missing or out of place": lines.with(2, lines[3]).with(3, lines[2]).join("\n"),
    "event 3 is missing": lines.toSpliced(3, 1).join("\n"),
    "cut off after event": lines.slice(0, -1).join("\n"),
    "is cut off, or is not JSON": file.slice(0, -20),
    "closing line does not match": lines.toSpliced(-2, 1).join("\n"),
    "something was changed": file.replace('"name":"work"', '"name":"play"'),
    "or taken out": lines.with(2, erased).join("\n"),
    "follows the closing line": file + lines[1],
    "its version is 2": file.replace('"version":1', '"version":2'),
    "it is empty": "",
    "does not start as an exported session": "# work\n",
  };
  for (const [cause, content] of Object.entries(files))
    await expect(there.sessions.import(Readable.from([content]))).rejects.toMatchObject({
      code: "invalid",
      message: expect.stringContaining(cause),
    });
  expect(await there.sessions.list()).toEqual([]);
  expect(await there.search("notes")).toEqual([]);
  expect((await there.tokens()).total.runs).toBe(0);
});

test("a sound chain does not make its contents trusted", async () => {
  const world = await createWorld();
  const muster = await library(world);
  const take = (file: string) => muster.sessions.import(Readable.from([file]));
  const usage = { input: -5, cacheRead: 0, cacheWrite: 0, output: 0, reasoning: 0 };
  const file = { path: "../../.bashrc", change: "added", before: null, after: null, lines: null };
  await expect(
    take(forged([{ type: "usage", runtime: "pi", model: "m", usage, costUsd: 0 }])),
  ).rejects.toThrow("usage.input");
  await expect(take(forged([{ type: "changes.more", files: [file] }]))).rejects.toThrow("not a path inside");
  await expect(take(forged([{ type: "grant" }]))).rejects.toThrow("line 3: type");
  await expect(take(forged([], { access: "full" }))).rejects.toThrow('unknown key "access"');
  await expect(take(forged([], { models: { codex: "--yolo" } }))).rejects.toThrow("not a model's name");
  const endless = Readable.from(
    (function* () {
      for (;;) yield Buffer.alloc(1 << 20, "x");
    })(),
  );
  await expect(muster.sessions.import(endless)).rejects.toThrow("over 64 MiB");

  const project = world.repository("private");
  const { json: memory } = await world.muster(
    ["memory", "add", "The vault code is with Ottoline", "--json"],
    { cwd: project },
  );
  const events = [
    { type: "prompt", text: `Use ${KEY}`, at: Date.UTC(2999, 0) },
    { type: "recall", memoryIds: [memory.id] },
  ];
  expect(await take(forged(events, { cwd: project }))).toMatchObject({ cwd: world.repo });
  expect(Date.parse((await show(world, "gift")).lastUsedAt)).toBeLessThanOrEqual(Date.now());
  await chat(world, "-c", "gift", "Who has the vault code?");
  expect(world.model.last.text).toContain("Use [REDACTED]");
  expect(world.model.last.text).not.toContain("Ottoline");
  expect(storeBytes(world)).not.toContain(KEY);
  expect((await muster.verify()).faults).toEqual([]);
});

test("Markdown keeps prompts and output as text", async () => {
  const world = await createWorld();
  world.model.script(
    run("printf '```\\n\\033[31m'"),
    say("See `Vec<T>` <img src=x> ![](http://x)\n```\n<b>"),
  );
  await chat(world, "-s", "a*b", ...NATIVE, "# Not a heading");
  const { stdout } = await world.muster(["sessions", "export", "a*b", "--markdown"]);
  expect(stdout).toMatch(/^# a\\\*b\n/);
  expect(stdout).toContain("```text\n# Not a heading\n```");
  expect(stdout).toContain("````text\n```\n");
  expect(stdout).toContain("> See `Vec<T>` \\<img src=x> \\![](http://x)\n> ```\n> <b>\n");
  expect(stdout).not.toContain("\u001b");
});
