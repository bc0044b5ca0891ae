import { MusterError, messageOf } from "../../core/errors.ts";
import { plural } from "../../core/format.ts";
import type { Runtime } from "../../runtimes/contract.ts";
import { liveThreads, type Thread, updateThread } from "../threads.ts";
import type { Turn } from "../turn/state.ts";
import { follow, isMidway } from "./follow.ts";
import { readingOf } from "./reading.ts";

/** Before a prompt, takes in the turns that the session's threads have had outside Muster. */
export async function takeOutsideTurns(turn: Turn): Promise<void> {
  const { services, log, connections } = turn;
  const threads = await liveThreads(services, log.session);
  threads.sort((a, b) => Number(isMidway(log, b)) - Number(isMidway(log, a)));
  for (const thread of threads) {
    const runtime = connections.runtimes.find(thread.runtime);
    try {
      if (runtime) await catchUp(turn, runtime, thread);
    } catch (error) {
      if (error instanceof MusterError) throw error;
      const text = `Could not look for turns taken in ${thread.runtime} itself: ${messageOf(error)}`;
      turn.emit({ type: "notice", text });
    }
    const reading = readingOf(thread);
    if (reading.foreign)
      await updateThread(services.store.db, thread, {
        reading: JSON.stringify({ ...reading, foreign: false }),
      });
  }
}

async function catchUp(turn: Turn, runtime: Runtime, thread: Thread): Promise<void> {
  const { name, transcripts } = runtime;
  const file = await transcripts?.find(thread.native_id);
  if (!transcripts || !file) return;
  const { log, signal } = turn;
  const since = readingOf(thread).at ?? 0;
  const source = { runtime: name, transcripts, file, subagents: [] };
  const { turnsAdded, damage } = await follow(log, thread, source, { signal });
  if (turnsAdded === 0) return;

  // A runtime that was kept warm has not seen those turns.
  await turn.connections.close();
  const skipped = damage.length > 0 ? ` Skipped: ${damage.join("; ")}.` : "";
  turn.emit({ type: "notice", text: `Took in ${plural(turnsAdded, "turn")} from ${name} itself.${skipped}` });
  const [{ survey }, { candidatesAmong }] = await Promise.all([import("./survey.ts"), import("./plan.ts")]);
  const recent = (await survey(log.services, { all: [runtime] })).filter(
    (found) => found.known || found.file.modifiedAt >= since,
  );
  const withSubagents = (await candidatesAmong(log.services, recent)).find(
    (found) => found.file.id === file.id,
  );
  if (withSubagents) await follow(log, thread, withSubagents, { signal });
}
