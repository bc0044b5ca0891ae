import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { Failure } from "../../core/events.ts";
import type { RuntimeHost } from "../contract.ts";
import { countOf, type JsonObject, parseObject } from "../json.ts";
import { filesBelow, textOf } from "./files.ts";
import { configDir } from "./program.ts";

/** Long enough for the runtime of a Muster that was killed to be ended. */
const PATIENCE_MS = 1500;

/** The Claude Code processes that have the thread open, by their own register. */
export const holdersOf = (host: RuntimeHost, threadId: string): JsonObject[] =>
  filesBelow(join(configDir(host), "sessions"), ".json")
    .map((path) => parseObject(textOf(path)) ?? {})
    .filter(({ sessionId }) => sessionId === threadId);

/** Claude Code takes no lock, and of two processes on one thread, one loses its turn without a word. */
export async function busyWith(holders: JsonObject[]): Promise<Failure | null> {
  const deadline = Date.now() + PATIENCE_MS;
  for (let live = holders.find(isRunning); live; live = holders.find(isRunning)) {
    if (Date.now() > deadline) {
      const message = `The thread is open in another Claude Code (process ${live.pid}).`;
      return { kind: "busy", message, hint: "Leave that one, then try again." };
    }
    await delay(50);
  }
  return null;
}

/** A killed process leaves its entry behind, and its id may since have gone to another. */
function isRunning({ pid, procStart }: JsonObject): boolean {
  try {
    if (process.platform !== "linux") return countOf(pid) > 0 && process.kill(countOf(pid), 0);
    const stat = readFileSync(`/proc/${countOf(pid)}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return fields[0] !== "Z" && fields[19] === procStart;
  } catch {
    return false;
  }
}
