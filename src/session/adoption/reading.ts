import type { TurnStatus } from "../../core/events.ts";
import type { Thread } from "../threads.ts";

/** How far a thread's transcript has been read, and what that point lies in the middle of. */
export interface Reading {
  cursor: string | null;
  /** The session's turn that the transcript's latest turn became, or 0. */
  turn: number;
  /** That turn has no ending in the record yet. */
  open: boolean;
  /** How it ended, if the transcript says that it did not complete. */
  stopped: Exclude<TurnStatus, "completed"> | null;
  /** Its latest step is a reply. */
  answered: boolean;
  model: string | null;
  /** The latest time in the transcript, for entries that have none. */
  at: number | null;
  /** The latest turn is one that Muster ran, and so is in the record already. */
  recorded: boolean;
  /** This session has run no turn on the thread, so even those that a Muster sent to it are news. */
  foreign: boolean;
}

const UNREAD = { cursor: null, turn: 0, open: false, stopped: null, answered: false, model: null, at: null };

export const foreignReading = (): Reading => ({ ...UNREAD, recorded: false, foreign: true });

/** A thread that Muster started has no reading at first. */
export const readingOf = ({ reading }: Pick<Thread, "reading">): Reading =>
  reading === null ? { ...UNREAD, recorded: true, foreign: false } : JSON.parse(reading);
