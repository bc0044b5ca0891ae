import type { Waste } from "../core/events.ts";
import type { Usage } from "../core/usage.ts";

export const GROUPINGS = ["run", "session", "day", "model", "runtime", "user"] as const;
export type Grouping = (typeof GROUPINGS)[number];

/** Tokens and list-price cost over some runs. A run is one model's work in one turn. */
export interface Spending {
  usage: Usage;
  /** Covers the priced runs. `null` when none is priced. */
  costUsd: number | null;
  runs: number;
  unpricedRuns: number;
  /** Runs whose counts are a lower bound, because a request was cut off before its usage came. */
  incompleteRuns: number;
  waste: Waste | null;
}

/** A row has the fields that its grouping fixes. A run has all of them. */
export interface LedgerRow extends Spending {
  tenant?: string;
  user?: string;
  session?: string;
  turn?: number;
  runtime?: string;
  model?: string;
  day?: string;
}

export interface LedgerQuery {
  session?: string;
  /** Default: `run` for one session or for waste, otherwise `session`. */
  by?: Grouping;
  /** With `by: "day"`, a row for each model of each day. */
  perModel?: boolean;
  since?: Date;
  /** Only so many calendar days, up to and including today. */
  days?: number;
  /** Only the runs that are flagged for replay waste. */
  waste?: boolean;
  /** The most rows to give. The total covers every row all the same. */
  limit?: number;
}

export interface LedgerReport {
  by: Grouping;
  rows: LedgerRow[];
  total: Spending;
  /** The calendar days that the query's `days` covers, oldest first, with or without spend. */
  days?: string[];
}

/** What the next turn's first request would cost, as estimates. Costs are `null` for an unpriced model. */
export interface Outlook {
  contextTokens: number;
  /** The thread has been idle for longer than the provider keeps a prompt cached. */
  cold: boolean;
  resumeUsd: number | null;
  /** The same on a fresh thread with folded history. */
  freshTokens: number;
  freshUsd: number | null;
  /** Moving to a fresh thread now would save money. */
  freshPays: boolean;
}
