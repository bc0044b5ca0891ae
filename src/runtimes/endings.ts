import type { Failure } from "../core/events.ts";
import type { Ended } from "./contract.ts";

export const COMPLETED: Ended = { type: "ended", status: "completed" };
export const INTERRUPTED: Ended = { type: "ended", status: "interrupted" };

export const failed = (failure: Failure): Ended => ({ type: "ended", status: "failed", failure });

/** How long a runtime gets to wind down an interrupted turn, and report what it spent, before it is stopped. */
export const WIND_DOWN_MS = 2000;

/** `title` names the runtime, and `why` is a clause such as "its file is missing". */
export const lostThread = (title: string, why: string): Failure => ({
  kind: "gone",
  message: `${title}'s thread cannot be resumed: ${why}.`,
});
