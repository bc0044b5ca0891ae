import { checkpointOf } from "../checkpoint.ts";
import type { Ended, RuntimeEvent } from "../contract.ts";
import { COMPLETED, failed, INTERRUPTED } from "../endings.ts";
import { failureOf } from "./failures.ts";

interface Turn {
  /** Returns whether the turn completed, and throws when it failed. */
  events: AsyncGenerator<RuntimeEvent, boolean>;
  signal: AbortSignal;
  /** Ends Codex and its commands. An interrupt alone leaves a running command alive. */
  stop(): Promise<void>;
  rolloutPath(): string | undefined;
}

/** Gives a turn the contract's shape: it never throws, and ends with one `ended` event, which it returns. */
export async function* withEnding(turn: Turn): AsyncGenerator<RuntimeEvent, Ended> {
  let ended = INTERRUPTED;
  try {
    if (!turn.signal.aborted && (yield* turn.events)) ended = COMPLETED;
  } catch (error) {
    if (!turn.signal.aborted) ended = failed(failureOf(error));
  }
  if (ended.status !== "completed") await turn.stop();
  const path = turn.rolloutPath();
  const checkpoint = path && (await checkpointOf(path));
  if (checkpoint) ended = { ...ended, checkpoint };
  yield ended;
  return ended;
}
