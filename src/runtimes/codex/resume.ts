import { setTimeout as delay } from "node:timers/promises";
import { damageSince } from "../checkpoint.ts";
import type { ConnectOptions, TranscriptFile } from "../contract.ts";
import { isCompressed } from "../json-records.ts";
import { failureOf, gone, isArchived } from "./failures.ts";
import { describeRollout } from "./rollout/describe.ts";
import { isThreadId, type Rollouts } from "./rollout/files.ts";

/** How long a Codex that is on its way out gets to let go of its thread. The reaper ends one within two seconds. */
const BUSY_WAIT_MS = 4000;

/**
 * Throws `gone` for a thread that Codex would resume in silence with its history missing. It must run before
 * the resume, which writes to the file. Whether a thread with no file exists is left to Codex.
 */
export async function verifyThread(
  rollouts: Rollouts,
  { id, checkpoint }: NonNullable<ConnectOptions["resume"]>,
): Promise<TranscriptFile | null> {
  if (!isThreadId(id)) throw gone(`"${id}" is not a thread id`);
  const file = rollouts.find(id);
  if (!file || isCompressed(file.path)) return file;
  const damage = await damageSince(file.path, checkpoint);
  if (damage) throw gone(damage);
  if (checkpoint !== null) return file;
  const info = await describeRollout(rollouts, file.path);
  if (!info || (info.firstPrompt === null && info.parentId === null)) throw gone("it is empty");
  return file;
}

/** Resumes a thread that may be archived, or held for a moment longer by a process that is exiting. */
export async function resumePatiently<Resumed>(
  resume: () => Promise<Resumed>,
  unarchive: () => Promise<unknown>,
): Promise<Resumed> {
  let deadline: number | undefined;
  let unarchived = false;
  for (;;) {
    try {
      return await resume();
    } catch (error) {
      const failure = failureOf(error);
      deadline ??= Date.now() + BUSY_WAIT_MS;
      if (isArchived(failure) && !unarchived) {
        unarchived = true;
        await unarchive();
      } else if (failure.kind === "busy" && Date.now() < deadline) await delay(100);
      else throw error;
    }
  }
}
