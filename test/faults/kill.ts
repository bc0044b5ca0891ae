import { watch } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Running } from "../support/processes.ts";
import type { Random } from "./random.ts";

/** How many signs of progress each kind of work gave when it last ran to its end. */
const lengths = new Map<string, number>();

interface Strike {
  work: string;
  /** Where the work writes. */
  folders: string[];
  /** Says whether there was anything to kill. */
  kill?: () => boolean;
}

/**
 * Kills at a random moment, and says whether that came before the end. Moments are counted in writes and
 * output, since a clock would spend most kills on Node's start, and more of them on a busy machine.
 */
export async function strike(random: Random, running: Running, { work, folders, kill }: Strike) {
  const moment = 1 + random.below(lengths.get(work) ?? 12);
  const delayMs = random.pick([0, 0, 0, 1, 3, 10, 30, 100]);
  let signs = 0;
  let hit = false;
  const sign = async () => {
    if (++signs !== moment) return;
    if (delayMs > 0) await sleep(delayMs);
    if (kill) hit = running.code === null && kill();
    else running.child.kill("SIGKILL");
  };
  const watchers = folders.map((folder) => watch(folder, sign));
  running.child.stdout.on("data", sign);
  await running.done;
  for (const watcher of watchers) watcher.close();

  hit ||= running.child.signalCode === "SIGKILL";
  // Work that is cut short gives no length, so the next kill may come a little later.
  lengths.set(work, hit ? (lengths.get(work) ?? 12) + 1 : Math.max(signs, 1));
  return hit;
}
