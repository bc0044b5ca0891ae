import { expect, test } from "vitest";
import { openMuster } from "../../dist/index.js";
import { chat, inStore, query } from "../support/record.ts";
import { createWorld, run, say } from "../support/world.ts";

/** About 4,000 tokens of output, different for each turn. */
const readSomething = (turn: number) =>
  run(`seq -f 'line %g of report ${turn}, with nothing else to say' 350`);

/** Runs the turns on one warm Codex, and gives their results. */
async function longSession(world, turns: number, options = {}) {
  const muster = await openMuster({ env: world.env, cwd: world.repo });
  const session = await muster.chat({ session: "work" });
  const results = [];
  for (let turn = 1; turn <= turns; turn++) {
    world.model.script(readSomething(turn), say(`Report ${turn} is in order.`));
    for await (const event of session.turn(`check report ${turn}`, options))
      if (event.type === "turn.ended") results.push(event);
  }
  await muster.close();
  return results;
}

const weighed = ({ input, cacheRead, cacheWrite }) => input + cacheWrite + cacheRead / 10;

test("over 40 turns of Codex, auto bills at most 75% of keep, and keep is flagged for the difference", async () => {
  const [kept, auto] = [await createWorld(), await createWorld()];
  const keptTurns = await longSession(kept, 40);
  const autoTurns = await longSession(auto, 40, { context: "auto" });

  expect(weighed(auto.model.bill()) / weighed(kept.model.bill())).toBeLessThan(0.75);
  expect((await query(auto, "tokens")).total.usage).toEqual(auto.model.bill());
  expect(autoTurns.some(({ thread }) => thread.state === "replaced")).toBe(true);
  expect(keptTurns.slice(1).every(({ thread }) => thread.state === "resumed")).toBe(true);
  for (let turn = 1; turn <= 40; turn++) expect(auto.model.last.text).toContain(`check report ${turn}`);

  expect(keptTurns[1].waste).toBeUndefined();
  const { rows, total } = await query(kept, "tokens", "--waste");
  expect(rows[0]).toMatchObject({ turn: 40, waste: { remedy: expect.stringContaining("--context auto") } });
  expect(rows[0].waste.avoidableUsd).toBeGreaterThan(rows[0].costUsd / 2);
  expect(total.waste.avoidableUsd).toBeLessThan(total.costUsd);
  expect((await query(auto, "tokens", "--waste")).rows).toEqual([]);
}, 300_000);

test("a large thread that has gone cold gets a notice before it is sent; fresh is the cheaper way", async () => {
  const world = await createWorld();
  await longSession(world, 12);
  const letCacheExpire = () =>
    inStore(world, async (db) => {
      const { load } = await db.selectFrom("threads").select("load").executeTakeFirstOrThrow();
      await db
        .updateTable("threads")
        .set({ load: JSON.stringify({ ...JSON.parse(load), cachedUntil: 0 }) })
        .execute();
      world.model.expireCache();
    });
  await letCacheExpire();

  const cold = await chat(world, "-c", "work", "back again");
  const types = cold.events.map(({ type }) => type);
  expect(cold.events[types.indexOf("notice")].text).toMatch(/expired.*\(\$0\.\d+\).*--context fresh/);
  expect(types.indexOf("notice")).toBeLessThan(types.indexOf("thread"));
  expect(cold.ended).toMatchObject({
    thread: { state: "resumed" },
    waste: { avoidableUsd: expect.any(Number) },
  });

  await letCacheExpire();
  const fresh = await chat(world, "-c", "work", "--context", "fresh", "and again");
  expect(fresh.ended.thread.state).toBe("replaced");
  expect(fresh.ended.costUsd).toBeLessThan(cold.ended.costUsd / 2);
  expect((await chat(world, "-c", "work", "once more")).ended.thread.state).toBe("resumed");
}, 180_000);

test("waste on an unpriced model is flagged in tokens", async () => {
  const world = await createWorld();
  const turns = await longSession(world, 16, { model: "home-made" });
  expect(turns.at(-1).waste).toMatchObject({ avoidableUsd: null, avoidableTokens: expect.any(Number) });
}, 180_000);
