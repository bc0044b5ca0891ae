import { mkdirSync, readFileSync, rmSync, symlinkSync, truncateSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { MAX_LINE_BYTES } from "../../src/core/lines.ts";
import { openMuster } from "../../src/index.ts";
import { chat, query, storeBytes } from "../support/record.ts";
import { createWorld } from "../support/world.ts";
import { Rollout } from "./rollout.ts";
import { exchanges, show, spent } from "./set-up.ts";

const NATIVE = ["--runtime", "native", "--model", "responses/gpt-5.5"];

/** A world with one thread of one exchange. */
async function withThread() {
  const world = await createWorld();
  const rollout = new Rollout(1);
  const path = rollout.write(world, rollout.header(world.repo), rollout.exchange("First", "One."));
  return { world, rollout, path };
}

const childOf = (parent: Rollout) => ({
  source: { subagent: { thread_spawn: { parent_thread_id: parent.id } } },
});

test("lists newest first, without sub-agents or empty threads, from the runtime's home variable", async () => {
  const world = await createWorld();
  const [older, newer, helper, empty] = [1, 2, 3, 4].map((number) => new Rollout(number));
  const elsewhere = world.dir("elsewhere");
  utimesSync(
    older.write(world, older.header(elsewhere), older.exchange("Older \u001b[31m", "Yes.")),
    1e9,
    1e9,
  );
  newer.write(world, newer.header(world.repo), newer.exchange(`Use sk-proj-${"a1".repeat(20)}`, "No."));
  helper.write(world, helper.header(world.repo, childOf(newer)), helper.exchange("Help", "Done."));
  empty.write(world, empty.header(world.repo));

  expect(await query(world, "adopt")).toMatchObject([
    { id: newer.id, runtime: "codex", cwd: world.repo, session: null, firstPrompt: "Use [REDACTED]" },
    { id: older.id, cwd: elsewhere },
  ]);
  expect(await query(world, "adopt", "--here")).toMatchObject([{ id: newer.id }]);
  expect((await world.muster(["adopt"])).stdout).not.toContain("\u001b");
  const env = { HOME: elsewhere, CODEX_HOME: join(world.home, ".codex") };
  expect((await world.muster(["adopt", "--json"], { env })).json).toHaveLength(2);

  expect((await world.muster(["adopt", "019cad00"])).stderr).toContain("2 threads have an id that starts");
  expect((await world.muster(["adopt", helper.id])).code).toBe(2);
  expect((await world.muster(["adopt", "ffff"])).code).toBe(4);
  expect(await query(world, "adopt", newer.id)).toMatchObject([{ session: "use-redacted" }]);
  expect(storeBytes(world)).not.toContain("a1a1a1");
});

test("keeps every valid record of a damaged file, and reports the damage", async () => {
  const { world, rollout } = await withThread();
  const huge = rollout.line("event_msg", { type: "agent_message", message: "x".repeat(MAX_LINE_BYTES) });
  rollout.append(world, "\0\0\0\0", rollout.prompt("Second"), rollout.line("from_the_future", {}), huge);
  rollout.append(world, rollout.reply("Two."));
  const last = rollout.exchange("Third", "Three.");
  rollout.append(world, last.slice(0, 20));

  const { code, stderr } = await world.muster(["adopt", rollout.id, "--as", "work"]);
  expect(code).toBe(0);
  expect(stderr).toMatch(/is corrupt.*is over 32 MiB.*is cut off/);
  rollout.append(world, last.slice(20));
  await query(world, "adopt", "--all");
  expect(await exchanges(world, "work")).toEqual([
    ["First", "One."],
    ["Second", "Two."],
    ["Third", "Three."],
  ]);
});

test("a file that cannot be read is a failure, never not found, and stops no other", async () => {
  const { world } = await withThread();
  const broken = new Rollout(2);
  mkdirSync(dirname(broken.pathIn(world)), { recursive: true });
  symlinkSync(world.dir("folder"), broken.pathIn(world));
  const one = await world.muster(["adopt", broken.id]);
  expect([one.code, one.stderr]).toEqual([1, expect.stringContaining("EISDIR")]);
  const all = await world.muster(["adopt", "--all", "--json"]);
  expect(all.json.map(({ status }) => status).sort()).toEqual(["adopted", "failed"]);
});

test("an interrupted run goes on where it stopped, in the middle of a turn too", async () => {
  const { world, rollout } = await withThread();
  const steps = Array.from(
    { length: 100 },
    () => rollout.command("cat log", "line\n".repeat(20_000)) + rollout.request(),
  );
  rollout.append(world, rollout.prompt("Second"), ...steps, rollout.reply("Two."));
  const muster = await openMuster({ env: world.env });
  onTestFinished(() => muster.close());
  const stop = new AbortController();
  const onProgress = ({ bytesRead, bytes }) => bytesRead > 0.7 * bytes && stop.abort();
  await expect(muster.threads.adopt("all", { signal: stop.signal, onProgress })).rejects.toThrow(
    "Interrupted",
  );
  expect((await show(world, "first")).turns[1].toolCalls).toBeLessThan(100);

  expect(await query(world, "adopt", "--all")).toMatchObject([{ status: "updated", turns: 0 }]);
  expect((await show(world, "first")).turns[1]).toMatchObject({
    status: "completed",
    toolCalls: 100,
    text: "Two.",
  });
  expect((await spent(world)).input).toBe(102_000);
  expect((await muster.verify()).faults).toEqual([]);
});

test("a fork's copy of a request is counted once, and a sub-agent's goes to the turn that started it", async () => {
  const { world, rollout, path } = await withThread();
  const [fork, helper, nested] = [new Rollout(2), new Rollout(3, 10), new Rollout(4, 20)];
  const copy = readFileSync(path, "utf8").split("\n").slice(1).join("\n");
  rollout.append(
    world,
    rollout.exchange("Second", "Two."),
    new Rollout(1, 60).exchange("Third", "Three.", 0),
  );
  utimesSync(path, 1e9, 1e9);
  fork.write(world, fork.header(world.repo), copy);
  helper.write(world, helper.header(world.repo, childOf(rollout)), helper.exchange("Help", "Helped.", 300));
  nested.write(world, nested.header(world.repo, childOf(helper)), nested.exchange("Dig", "Dug.", 40));

  expect(await query(world, "adopt", "--all")).toMatchObject([{ session: "first" }, { session: "first-2" }]);
  expect((await show(world, "first")).turns.map(({ usage }) => usage.input)).toEqual([1000, 1340, 0]);
  expect(await exchanges(world, "first-2")).toEqual([["First", "One."]]);
  helper.append(world, helper.request(5));
  await query(world, "adopt", "--all");
  expect((await spent(world)).input).toBe(2345);
});

test("a sub-agent of a turn taken outside is billed on the next continue", async () => {
  const { world, rollout } = await withThread();
  await query(world, "adopt", "--all");
  const helper = new Rollout(2, 6);
  rollout.append(world, rollout.exchange("Second", "Two."));
  helper.write(world, helper.header(world.repo, childOf(rollout)), helper.exchange("Help", "Helped.", 300));
  await chat(world, "-c", "first", ...NATIVE, "Go on");
  expect(world.model.last.text).toContain("Two.");
  expect((await show(world, "first")).turns[1]).toMatchObject({ origin: "outside", usage: { input: 1300 } });
});

test("adopting twice adds nothing, and a turn that was still running is completed", async () => {
  const { world, rollout } = await withThread();
  rollout.append(world, rollout.prompt("Second"), rollout.command("ls", "README.md"));
  await query(world, "adopt", "--all");
  expect(await query(world, "adopt", "--all")).toMatchObject([{ status: "unchanged" }]);
  expect((await show(world, "first")).turns[1].status).toBe("interrupted");

  rollout.append(world, rollout.reply("Two."));
  await query(world, "adopt", rollout.id);
  expect(await show(world, "first")).toMatchObject({
    createdAt: "2026-03-02T09:00:03.000Z",
    lastUsedAt: expect.stringContaining("2026-03-02T09:00"),
    turns: [{ text: "One." }, { status: "completed", text: "Two.", toolCalls: 1 }],
  });
  expect((await world.muster(["adopt", rollout.id, "--as", "other"])).stderr).toContain("sessions rename");
});

test("every thread of a large adoption can be searched", async () => {
  const world = await createWorld();
  const animals = ["heron", "walrus", "marten", "gannet", "ocelot", "tapir"];
  for (const [number, animal] of animals.entries()) {
    const rollout = new Rollout(number);
    const reply = `${"much the same ".repeat(20_000)} spotted${animal}`;
    rollout.write(world, rollout.header(world.repo), rollout.exchange(animal, reply));
  }
  await query(world, "adopt", "--all");
  const muster = await openMuster({ env: world.env, cwd: world.repo });
  onTestFinished(() => muster.close());
  for (const animal of animals)
    expect(await muster.search(`spotted${animal}`)).toMatchObject([{ session: animal }]);
});

test("several processes adopt the same threads once", async () => {
  const { world } = await withThread();
  const runs = await Promise.all([1, 2, 3].map(() => world.muster(["adopt", "--all"])));
  expect(runs.map(({ code }) => code)).toEqual([0, 0, 0]);
  expect(await query(world, "sessions")).toMatchObject([{ name: "first", turns: 1 }]);
});

test("--all leaves alone the thread of a deleted session, a replaced one and another user's", async () => {
  const { world, rollout } = await withThread();
  await query(world, "adopt", "--all");
  await query(world, "sessions", "delete", "first", "--yes");
  await chat(world, "-s", "work", "--runtime", "codex", "Hello");
  await chat(world, "-c", "work", "--context", "fresh", "Again");
  expect(await query(world, "adopt", "--all")).toMatchObject([{ session: "work", turns: 0 }]);
  expect(await query(world, "adopt", "--all", "--user", "someone-else")).toEqual([]);
  expect(await query(world, "adopt", rollout.id)).toMatchObject([{ status: "adopted", session: "first" }]);
});

test("another Muster's thread gives its turns, and none of the history or recalls that were injected", async () => {
  const world = await createWorld();
  await world.muster(["memory", "add", "The harbour gate code is kept by Ottoline"]);
  await chat(world, "-s", "port", ...NATIVE, "Earlier words");
  await chat(world, "-c", "port", "--runtime", "codex", "Who has the harbour gate code?");
  expect(world.model.last.text).toMatch(/Earlier words.*Ottoline/s);
  rmSync(world.musterHome, { recursive: true });

  const [{ session }] = await query(world, "adopt", "--all");
  await chat(world, "-c", session, "And now?");
  await query(world, "adopt", "--all");
  expect((await exchanges(world, session)).map(([prompt]) => prompt)).toEqual([
    "Who has the harbour gate code?",
    "And now?",
  ]);
  expect(storeBytes(world)).not.toMatch(/Earlier words|Ottoline/);
});

test("a thread whose directory is gone is adopted, and continues with --cwd", async () => {
  const world = await createWorld();
  const rollout = new Rollout(1);
  rollout.write(world, rollout.header("/no/such/place"), rollout.exchange("First", "One."));
  await query(world, "adopt", "--all");
  expect((await chat(world, "-c", "first", ...NATIVE, "Go on")).stderr).toContain("--cwd");
  await chat(world, "-c", "first", "--cwd", world.repo, ...NATIVE, "Go on");
  expect(world.model.last.text).toContain("One.");
});

test("an adopted thread that is then cut short is not resumed", async () => {
  const { world, rollout, path } = await withThread();
  const { length } = readFileSync(path);
  rollout.append(world, rollout.exchange("Second", "Two."));
  await query(world, "adopt", "--all");
  truncateSync(path, length);
  expect((await chat(world, "-c", "first", "Go on")).ended.thread.state).toBe("replaced");
  expect(world.model.last.text).toContain("Two.");
});

test("adopted history has a cold cache, and can be scored", async () => {
  const { world, rollout } = await withThread();
  for (let turn = 1; turn <= 12; turn++) {
    rollout.append(
      world,
      rollout.prompt(`Read part ${turn}`),
      rollout.command("cat part", "word ".repeat(8000)),
    );
    rollout.append(world, rollout.reply("Read.", turn * 10_000));
  }
  await query(world, "adopt", "--all");
  expect((await show(world, "first")).outlook).toMatchObject({
    contextTokens: 120_010,
    cold: true,
    freshPays: true,
  });
  expect((await query(world, "benchmark", "--sessions")).calls).toBe(25);
});
