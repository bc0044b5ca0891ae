import { randomUUID } from "node:crypto";
import { placeOf } from "../../src/session/checkout.ts";
import { createSession } from "../../src/session/create.ts";
import { withLock } from "../../src/session/lock.ts";
import { openServices } from "../../src/store/services.ts";
import { Cluster, createDatabase, execute } from "../../test/postgres/cluster.ts";
import { POSTGRES_BIN } from "../../test/postgres/programs.ts";
import type { World } from "../../test/support/scratch-world.ts";
import { type Bench, succeeded } from "../bench.ts";
import { LONG_SESSION, largeWorld, ORDINARY_SESSION, turnAt } from "../large-store.ts";
import { wordAt, zipfText } from "../words.ts";

const WRITING_MS = 4000;
const WARM_UP_TURNS = 6;
const TEXT = zipfText("turns");

async function compareCommands(bench: Bench, world: World, env: object) {
  const sentence = zipfText(`prompts ${bench.options.seed}`).sentence(12, 12);
  const commands = {
    sessions: ["sessions"],
    "sessions show": ["sessions", "show", ORDINARY_SESSION],
    "sessions show, the longest": ["sessions", "show", LONG_SESSION],
    tokens: ["tokens"],
    "tokens --by day": ["tokens", "--by", "day"],
    "search, a rare word": ["search", wordAt(5000)],
    "search, a sentence": ["search", sentence],
    "memory search, a rare word": ["memory", "search", wordAt(5000)],
    "memory search, a sentence": ["memory", "search", sentence],
  };
  for (const [label, args] of Object.entries(commands)) {
    const { team, alone } = await bench.medians({
      team: () => succeeded(world.start(args, { env })),
      alone: () => succeeded(world.start(args)),
    });
    bench.ratio(`${label}, over SQLite`, team, alone, { must: 2 });
  }
}

/** A connection and a session. It takes the lock for each turn, and commits each step on its own. */
async function writerAt(world: World, env: object) {
  const services = await openServices({ env: { ...world.env, ...env }, cwd: world.repo });
  const fields = { ...placeOf(world.repo), runtime: "codex" };
  const session = await createSession(services.store.db, services, randomUUID(), fields);
  const turn = () =>
    withLock(services, session, {}, async (log) => {
      const [started, prompt, ...steps] = turnAt(Date.now(), TEXT, services);
      await log.append([started, prompt]);
      for (const step of steps) await log.append([step]);
    });
  for (let round = 0; round < WARM_UP_TURNS; round++) await turn();
  return { turn, close: () => services.store.close() };
}

async function turnsASecond(world: World, env: object, count: number) {
  const writers = await Promise.all(Array.from({ length: count }, () => writerAt(world, env)));
  const start = performance.now();
  let turns = 0;
  const write = async ({ turn, close }) => {
    for (; performance.now() - start < WRITING_MS; turns++) await turn();
    await close();
  };
  await Promise.all(writers.map(write));
  return (1000 * turns) / (performance.now() - start);
}

/** As a member, so under row-level security, on a server with its default settings. */
export default async function postgres(bench: Bench) {
  if (!POSTGRES_BIN) return console.log("  Skipped: PostgreSQL is not installed.");
  const world = await largeWorld(bench);
  const cluster = await Cluster.create({ durable: true });
  try {
    const { url } = await createDatabase(cluster.address);
    const env = { MUSTER_DATABASE_URL: url("ana") };
    const start = performance.now();
    await succeeded(world.start(["team", "move"], { env }));
    bench.report({
      measure: "Moving the large store up",
      value: (performance.now() - start) / 1000,
      unit: "s",
    });
    // Autovacuum would do this within a minute, in the middle of the timings.
    await execute(url("admin"), "vacuum analyze");
    await compareCommands(bench, world, env);
    for (const [measure, where, count] of [
      ["Turns stored on SQLite, 1 writer", {}, 1],
      ["Turns stored on PostgreSQL, 1 writer", env, 1],
      ["Turns stored on PostgreSQL, 32 writers", env, 32],
    ] as const)
      bench.report({ measure, value: await turnsASecond(world, where, count), unit: "a second" });
  } finally {
    await cluster.close();
  }
}
