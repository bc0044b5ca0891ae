import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { expect, test } from "vitest";
import { PROGRAM } from "../support/paths.ts";
import { chat, filesUnder, inStore, query } from "../support/record.ts";
import { createWorld, say } from "../support/world.ts";

test("a new user's home is created on first use, for the owner alone", async () => {
  const world = await createWorld({ settings: null });
  await chat(world, "-s", "work", "start");
  expect(statSync(world.musterHome).mode & 0o777).toBe(0o700);
  expect(statSync(join(world.musterHome, "muster.db")).mode & 0o777).toBe(0o600);
  expect(filesUnder(world.musterHome).filter((path) => statSync(path).mode & 0o077)).toEqual([]);
  expect(world.git("status", "--porcelain", "--ignored")).toBe("");
});

test("a store from a newer Muster is refused and left as it is", async () => {
  const world = await createWorld();
  await inStore(world, async (db) => {
    await db.insertInto("migrations").values({ name: "time-travel" }).execute();
    await sql`pragma wal_checkpoint(truncate)`.execute(db);
  });
  const database = () => readFileSync(join(world.musterHome, "muster.db"));
  const before = database();
  const { code, stderr } = await chat(world, "start");
  expect(code).toBe(1);
  expect(stderr).toMatch(/newer Muster.*Upgrade/s);
  expect(database().equals(before)).toBe(true);
});

test("a disk that fills mid-turn gives a clear error, and the session goes on afterwards", async () => {
  const world = await createWorld({ settings: { runtime: "native" } });
  await chat(world, "-s", "work", "first");
  world.model.script(say("long ".repeat(400_000)));
  const cramped = ["-c", 'ulimit -f 1000; exec "$@"', "sh", process.execPath, PROGRAM];
  const { code, stderr } = await world.spawn("bash", [...cramped, "chat", "-c", "work", "second"]).done;
  expect(code).toBe(1);
  expect(stderr).toMatch(/Cannot write to .*muster\.db.*Free some space/s);

  await chat(world, "-c", "work", "third");
  const { turns } = await query(world, "sessions", "show", "work");
  expect(turns.map(({ prompt, status }) => [prompt, status])).toEqual([
    ["first", "completed"],
    ["second", "interrupted"],
    ["third", "completed"],
  ]);
});
