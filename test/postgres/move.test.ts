import { expect, test } from "vitest";
import { chat, query } from "../support/record.ts";
import { run, say } from "../support/world.ts";
import { eventsOf, libraryOn, machineAt, testDatabase } from "./set-up.ts";

test("moving up keeps chains, threads, snapshots, memories and spend, and is safe to run twice", async () => {
  const { url } = await testDatabase();
  const [world, colleagues] = [await machineAt(undefined, "codex"), await machineAt(url("bo"))];
  for (const one of [world, colleagues]) one.git("remote", "add", "origin", "https://example.com/shop.git");
  const local = await libraryOn(world, undefined, { roles: ["root"] });
  const { id } = await local.memory.add("The cache is Kestrel");
  await local.memory.edit(id, { text: "The cache is Osprey" });
  await local.memory.add("Deploy on Fridays", { scopes: ["workspace"] });
  await local.memory.add("The root key is in the safe", { scopes: ["role:root"] });
  await (await libraryOn(world, undefined, { user: "guest" })).memory.add("Not hers");
  world.model.script(run("echo > made"), say("Made."));
  const { thread } = (await chat(world, "-s", "work", "Which cache?")).ended;
  await local.memory.add("For this session", { scopes: ["session:work"] });
  const recordIn = (muster) =>
    eventsOf(muster.sessions.export("work")).then((parts) => parts.join("").match(/"hash":"\w+"/g));

  world.env.MUSTER_DATABASE_URL = url("ana");
  expect(await query(world, "team", "move")).toEqual({
    sessions: { copied: 1, known: 0 },
    memories: { copied: 3, known: 0, shared: 1 },
    notes: [expect.stringContaining('role "root"')],
  });
  const ana = await libraryOn(world);
  expect((await recordIn(local)).length).toBeGreaterThan(5);
  expect(await recordIn(ana)).toEqual(await recordIn(local));
  expect(await ana.tokens()).toEqual(await local.tokens());
  expect(await ana.memory.get(id)).toMatchObject({
    author: "ana",
    history: [{ text: "The cache is Kestrel" }],
  });
  expect(await ana.memory.list({ session: "work" })).toHaveLength(3);
  expect(await (await libraryOn(colleagues)).memory.list()).toMatchObject([{ text: "Deploy on Fridays" }]);
  expect(await ana.search("cache")).toMatchObject([{ session: "work" }]);

  expect((await chat(world, "--last", "Go on")).ended.thread).toEqual({ id: thread.id, state: "resumed" });
  expect((await world.muster(["undo", "work", "--turn", "1", "--yes"])).code).toBe(0);
  expect(world.exists("made")).toBe(false);

  await ana.memory.forget(id);
  const spent = await ana.tokens();
  expect(await query(world, "team", "move")).toMatchObject({
    sessions: { copied: 0, known: 1 },
    memories: { copied: 0, known: 3 },
  });
  expect(await ana.tokens()).toEqual(spent);
  expect(await ana.memory.search("cache")).toEqual([]);
  expect(await ana.verify()).toMatchObject({ ok: true, sessions: 1 });
});

test("a name that is taken gets a number, and a session that went on in SQLite is pointed out", async () => {
  const url = (await testDatabase()).url("ana");
  const world = await machineAt();
  const [local, ana] = [await libraryOn(world), await libraryOn(world, url)];
  for (const muster of [local, ana]) await eventsOf(muster.turn("Hello", { session: "work" }));
  world.env.MUSTER_DATABASE_URL = url;
  expect((await query(world, "team", "move")).notes).toEqual([expect.stringContaining('now "work-2"')]);
  await eventsOf(local.turn("Later", { session: "work" }));
  expect((await query(world, "team", "move")).notes).toEqual([
    expect.stringContaining("has gone on in SQLite"),
  ]);
  expect(await ana.sessions.list()).toHaveLength(2);
});
