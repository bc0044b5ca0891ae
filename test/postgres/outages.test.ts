import { expect, onTestFinished, test } from "vitest";
import { chat, query } from "../support/record.ts";
import { call, gate, run, say, until } from "../support/world.ts";
import { Cluster, createDatabase } from "./cluster.ts";
import { relayTo } from "./relay.ts";
import { eventsOf, libraryOn, machineAt, testDatabase } from "./set-up.ts";

const SAVED = ["prompt", "thread", "tool.call", "tool.result", "usage", "reply"];
const savedOf = (events) => events.map(({ type }) => type).filter((type) => SAVED.includes(type));

test("when every commit is lost once and its answer then too, each step is still saved once", async () => {
  const url = (await testDatabase()).url("ana");
  const relay = await relayTo(url);
  let commits = 0;
  relay.onCommit = () => (commits++ % 2 === 0 ? "request" : "answer");
  const world = await machineAt(relay.url, "codex");
  const direct = await libraryOn(world, url);
  await direct.memory.add("The cache is Osprey", { scopes: ["tenant"] });
  world.model.script(call("recall", { query: "cache" }), call("remember", { text: "Tabs" }), say("Done."));

  const { ended, events } = await chat(world, "-s", "work", "Start");
  expect(ended.status).toBe("completed");
  expect(commits).toBeGreaterThan(20);
  const record = await direct.sessions.events("work");
  expect(savedOf(record)).toEqual(savedOf(events));
  expect(world.model.last.results.join()).toContain("Osprey");
  expect(JSON.stringify(record)).not.toContain("Osprey");
  expect(await direct.memory.list({ session: "work" })).toHaveLength(2);
  expect((await direct.tokens()).total.usage).toEqual(world.model.bill());
  expect(await direct.verify()).toMatchObject({ ok: true, sessions: 1 });
  relay.onCommit = () => undefined;
  expect((await chat(world, "-c", "work", "Go on")).ended.thread.state).toBe("resumed");
});

test("a writer whose lock was taken while it was cut off cannot append", async () => {
  const url = (await testDatabase()).url("ana");
  const relay = await relayTo(url);
  const [desk, laptop] = [await machineAt(relay.url), await machineAt(url)];
  const slow = gate();
  desk.model.script(say(slow.opened, "Too late."));
  const cutOff = desk.start(["chat", "-s", "work", "first"]);
  await desk.model.received(1);
  relay.isDown = true;
  relay.cut();
  const other = await libraryOn(laptop);
  await eventsOf(other.turn("second", { continue: "work" }));
  relay.isDown = false;
  slow.open();

  expect(await cutOff.done).toMatchObject({ code: 3, stderr: expect.stringContaining("taken over") });
  expect((await other.sessions.show("work")).turns).toMatchObject([
    { status: "interrupted", text: "" },
    { status: "completed" },
  ]);
  expect((await other.verify()).ok).toBe(true);
});

test("a server that stays away ends the turn with a clear error, and leaves no process", async () => {
  const relay = await relayTo((await testDatabase()).url("ana"));
  const world = await machineAt(relay.url, "codex");
  const slow = gate();
  world.model.script(run("echo saved-step"), say(slow.opened, "Never saved."));
  const turn = world.start(["chat", "-s", "work", "--json", "first"]);
  await turn.event("tool.result");
  relay.isDown = true;
  relay.cut();
  slow.open();

  expect((await turn.done).code).toBe(1);
  expect(turn.stderr).toMatch(/Lost the connection to the team's database.*has been saved/s);
  await until(() => world.processes().length === 0);
  relay.isDown = false;
  expect((await chat(world, "-c", "work", "second")).ended.status).toBe("completed");
  expect((await query(world, "sessions", "show", "work")).turns[0]).toMatchObject({
    status: "interrupted",
    toolCalls: 1,
  });
});

test("32 writers on 32 sessions and 8 on one lose nothing when the server crashes in the middle", async () => {
  const cluster = await Cluster.create();
  onTestFinished(() => cluster.close());
  const world = await machineAt((await createDatabase(cluster.address)).url("ana"));
  const sessions = [...Array.from({ length: 32 }, (_, n) => `s${n}`), ...Array(8).fill("shared")];
  const writers = [];
  for (const session of sessions) writers.push({ session, muster: await libraryOn(world) });

  const turns = writers.map(async ({ session, muster }, writer) => {
    const endings = [];
    for (const round of [1, 2, 3])
      endings.push(
        (await eventsOf(muster.turn(`writer ${writer} round ${round}`, { session }))).at(-1).status,
      );
    return endings;
  });
  const restart = async () => {
    await world.model.received(40);
    await cluster.stop();
    await cluster.start();
    return world.model.requests.length;
  };
  const [requestsByThen, ...endings] = await Promise.all([restart(), ...turns]);

  expect(requestsByThen).toBeLessThan(120);
  expect(endings.flat()).toEqual(Array(120).fill("completed"));
  const { turns: shared } = await query(world, "sessions", "show", "shared", "--all");
  expect(new Set(shared.map(({ prompt }) => prompt)).size).toBe(24);
  expect((await query(world, "sessions")).map(({ turns }) => turns).sort()).toEqual([
    24,
    ...Array(32).fill(3),
  ]);
  expect((await query(world, "tokens")).total.usage).toEqual(world.model.bill());
  expect(await query(world, "verify")).toMatchObject({ ok: true, sessions: 33 });
}, 300_000);
