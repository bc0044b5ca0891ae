import type { SessionLog } from "../log.ts";
import { closeKilledTurn } from "../recover.ts";
import { type Thread, updateThread } from "../threads.ts";
import { Intake, type Source, type Watch } from "./intake.ts";
import { readingOf } from "./reading.ts";

/** What a pass over a transcript brought in. */
export type Taken = Pick<Intake, "turnsAdded" | "eventsAdded" | "damage">;

const NOTHING: Taken = { turnsAdded: 0, eventsAdded: 0, damage: [] };

export const isUnchanged = (known: Pick<Thread, "path" | "size">, { file, subagents }: Source): boolean =>
  known.path === file.path && known.size === file.size && subagents.length === 0;

/** Whether the session's open turn is one that an interrupted reading of this thread left. */
export function isMidway({ session }: SessionLog, thread: Thread): boolean {
  const { open, turn } = readingOf(thread);
  return open && turn === session.turns;
}

/** Takes what a session's thread has gained into the record. The caller holds the session's lock. */
export async function follow(log: SessionLog, thread: Thread, source: Source, watch: Watch): Promise<Taken> {
  const { services } = log;
  const { db } = services.store;
  if (isUnchanged(thread, source)) return NOTHING;
  // Once a runtime has left a checkpoint, it notices for itself that the file was cut short.
  if (
    thread.checkpoint === null &&
    thread.path === source.file.path &&
    source.file.size < (thread.size ?? 0)
  ) {
    await updateThread(db, thread, { retired: 1 });
    return { ...NOTHING, damage: ["the file has been cut short, so the session goes on without its thread"] };
  }
  if (!isMidway(log, thread)) await closeKilledTurn(log);
  const intake = await Intake.open(services, source, readingOf(thread), log.session.turns, watch);
  try {
    while (!intake.done) {
      await intake.read();
      await db.transaction().execute((tx) => intake.store(tx, log, thread));
    }
    return intake;
  } finally {
    await intake.close();
  }
}
