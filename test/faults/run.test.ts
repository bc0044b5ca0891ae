import { afterAll, test } from "vitest";
import { World } from "../support/scratch-world.ts";
import { Random } from "./random.ts";
import { adoption, killed, migration, outOfSpace, undo } from "./store-faults.ts";
import { Trial } from "./trial.ts";
import {
  breakStream,
  fillDisk,
  harmThread,
  killMuster,
  killRuntime,
  writeSideBySide,
} from "./turn-faults.ts";

const TOTAL = Number(process.env.FAULTS ?? 50);
const SEED = process.env.FAULT_SEED ?? "1";
const TRIES = 30;

const AGENTS = { codex: 1, claude: 1, pi: 1 };
const ANY = { native: 9, ...AGENTS };

/** The weights add up to the faults in one world, so each world meets every kind. */
const KINDS = {
  "kill Muster in a turn": { weight: 15, fault: killMuster, runtimes: { ...ANY, native: 6 } },
  "kill the runtime": { weight: 3, fault: killRuntime, runtimes: AGENTS },
  "kill an adoption": { weight: 6, fault: adoption(killed) },
  "kill an undo": { weight: 8, fault: undo(killed) },
  "kill a migration": { weight: 5, fault: migration(killed) },
  "fill the disk in a turn": { weight: 3, fault: fillDisk, runtimes: ANY },
  "fill the disk in an adoption": { weight: 1, fault: adoption(outOfSpace) },
  "fill the disk in an undo": { weight: 2, fault: undo(outOfSpace) },
  "fill the disk in a migration": { weight: 1, fault: migration(outOfSpace) },
  "cut or garble a stream": { weight: 3, fault: breakStream, runtimes: ANY },
  "delete or damage a thread": { weight: 2, fault: harmThread, runtimes: AGENTS },
  "writers side by side": { weight: 1, fault: writeSideBySide, runtimes: ANY },
};
const WEIGHTS = Object.fromEntries(Object.entries(KINDS).map(([kind, { weight }]) => [kind, weight]));
const PER_WORLD = Object.values(WEIGHTS).reduce((sum, weight) => sum + weight);

/** Only faults that struck, and whose checks passed, by the runtime that they met. */
const counts = Object.fromEntries(Object.keys(KINDS).map((kind) => [kind, { all: 0 }]));

async function inflict(trial: Trial, kind: string) {
  const { fault, runtimes } = KINDS[kind];
  const runtime = runtimes && trial.random.pick(trial.random.deck(runtimes));
  for (let tries = 0; tries < TRIES; tries++) {
    trial.story.push(`${kind} ${runtime ?? ""}`);
    const struck = await fault(trial, runtime);
    await trial.check();
    if (!struck) continue;
    for (const column of runtime ? ["all", runtime] : ["all"])
      counts[kind][column] = (counts[kind][column] ?? 0) + 1;
    return;
  }
  throw new Error(`"${kind}" missed ${TRIES} times.`);
}

const seeds = Array.from({ length: Math.ceil(TOTAL / PER_WORLD) }, (_, world) => `${SEED}.${world}`);

test.concurrent.for(seeds)(
  `${PER_WORLD} faults lose nothing (seed %s)`,
  { timeout: 1_800_000 },
  async (seed) => {
    const trial = new Trial(await World.create(), new Random(seed));
    try {
      for (const kind of trial.random.deck(WEIGHTS)) await inflict(trial, kind);
      await trial.finish();
    } catch (error) {
      console.error(`Seed ${seed} failed after:\n${trial.story.join("\n")}`);
      throw error;
    } finally {
      await trial.world.close();
    }
  },
);

afterAll(() => console.table(counts));
