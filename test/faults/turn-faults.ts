import { readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { filesUnder } from "../support/record.ts";
import { cut, garbled } from "../support/world.ts";
import { startOnFullDisk } from "./full-disk.ts";
import { strike } from "./kill.ts";
import type { Trial } from "./trial.ts";

// Each fault says whether it struck: a kill can come too late, and a disk can turn out to have room.

/** One turn in five takes its session to another runtime. */
const sessionFor = ({ random }: Trial, runtime: string) => (random.below(5) === 0 ? "native" : runtime);

export function killMuster(trial: Trial, runtime: string) {
  const { random, world } = trial;
  const running = trial.turn(sessionFor(trial, runtime), { runtime });
  return strike(random, running, { work: runtime, folders: [world.musterHome] });
}

export function killRuntime(trial: Trial, runtime: string) {
  const { random, world } = trial;
  const running = trial.turn(sessionFor(trial, runtime), { runtime });
  const kill = () => {
    try {
      const agent = world.agentOf(running);
      return agent !== undefined && process.kill(agent.pid, "SIGKILL");
    } catch {
      return false;
    }
  };
  return strike(random, running, { work: `${runtime} itself`, folders: [world.musterHome], kill });
}

export async function breakStream(trial: Trial, runtime: string) {
  const moves = [trial.random.pick([cut(), garbled()])];
  await trial.turn(sessionFor(trial, runtime), { runtime, moves }).done;
  return moves.length === 0;
}

export async function fillDisk(trial: Trial, runtime: string) {
  const { random, world } = trial;
  const start = (args: string[]) => startOnFullDisk(world, world.home, 4 * random.below(120), args);
  const { code } = await trial.turn(sessionFor(trial, runtime), { runtime, start }).done;
  return code !== 0;
}

export async function harmThread(trial: Trial, runtime: string) {
  const { random, world } = trial;
  await trial.succeeds(trial.turn(runtime, { moves: [] }));
  await trial.check();
  const { threads } = await trial.inLibrary(({ sessions }) => sessions.show(runtime));
  const { id } = threads.find((thread) => thread.runtime === runtime);
  const path = filesUnder(world.home).find((file) => file.endsWith(`${id}.jsonl`));
  const at = random.below(statSync(path).size - 100);
  random.pick([
    () => rmSync(path),
    () => rmSync(path),
    () => truncateSync(path, at),
    () => writeFileSync(path, readFileSync(path).fill(0, at, at + 100)),
  ])();
  await trial.succeeds(trial.turn(runtime, { moves: [] }));
  return true;
}

/** Two turns of one session and a memory at once. One of the turns may be killed; the rest must succeed. */
export async function writeSideBySide(trial: Trial, runtime: string) {
  const { random, world } = trial;
  const memory = `Heron number ${random.below(1e9)} nests by the weir.`;
  const victim = trial.turn(runtime);
  const others = [trial.turn(runtime, { runtime: "native" }), world.start(["memory", "add", memory])];
  await strike(random, victim, { work: "side by side", folders: [world.musterHome] });
  for (const running of others) await trial.succeeds(running);
  trial.memories.push(memory);
  return true;
}
