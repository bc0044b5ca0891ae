import { expect, test } from "vitest";
import { chat, query, storeBytes } from "../support/record.ts";
import { createWorld, run, say } from "../support/world.ts";

test("a key reaches no byte of the database, whether its shape or its variable gives it away", async () => {
  const [shaped, shapeless] = [`ghp_${"a1".repeat(18)}`, "correct-horse-battery"];
  const world = await createWorld({ env: { LOCAL_KEY: shapeless } });
  world.model.script(run(`echo ${shaped} ${shapeless}`), say(`${shaped} ${shapeless}`));
  await chat(world, `${shaped} ${shapeless} are keys`);
  expect(storeBytes(world)).toContain("are keys");
  expect(storeBytes(world)).not.toMatch(/a1a1a1|horse/);
});

test("another user's or tenant's session is not found, suggested or counted", async () => {
  const world = await createWorld({ settings: { runtime: "native" } });
  await chat(world, "-s", "work", "--user", "ana", "start");
  for (const other of [
    ["--user", "bo"],
    ["--user", "ana", "--tenant", "acme"],
  ]) {
    const shown = await world.muster([...other, "sessions", "show", "wor"]);
    expect([shown.code, shown.stderr.includes("work")]).toEqual([4, false]);
    expect(await query(world, "sessions", ...other)).toEqual([]);
    expect((await query(world, "tokens", ...other)).total.runs).toBe(0);
  }
});
