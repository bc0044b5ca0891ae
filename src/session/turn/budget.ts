import { MusterError } from "../../core/errors.ts";
import type { SessionEvent } from "../../core/events.ts";
import { formatUsd } from "../../core/format.ts";
import { sessionSpending } from "../../ledger/report.ts";
import type { SessionLog } from "../log.ts";
import type { Turn } from "./state.ts";

const HINT = "Raise it with --budget USD, or lift it with --budget none.";

/** Holds a turn to its session's spending limit. */
export class Budget {
  private awaitsRequest = false;
  private toldUnpriced = false;

  private constructor(
    private readonly turn: Turn,
    private readonly limit: number | null,
    private spent: number,
  ) {}

  /** Refuses the turn if the limit has already been reached. */
  static async open(turn: Turn, limit: number | null): Promise<Budget> {
    return new Budget(turn, limit, await spentWithin(turn.log, limit));
  }

  /** Stops the turn once it is over the limit and about to make another request. An answer is let through. */
  async after(event: SessionEvent): Promise<void> {
    if (this.limit === null) return;
    if (event.type === "reply") this.awaitsRequest = false;
    if (event.type === "tool.call" || event.type === "tool.result") this.awaitsRequest = true;
    if (event.type === "usage") this.spent += event.costUsd ?? 0;
    if (this.spent >= this.limit && this.awaitsRequest)
      this.turn.stop({ kind: "budget", message: reached(this.spent, this.limit), hint: HINT });

    if (event.type !== "usage" || event.costUsd !== null || this.toldUnpriced) return;
    this.toldUnpriced = true;
    await this.turn.notify(
      `The budget cannot be held: ${event.model} has no price. Set one under [prices."${event.model}"] in config.toml.`,
    );
  }
}

/** What the session has spent towards `limit`. Throws if that has been reached. */
export async function spentWithin({ services, session }: SessionLog, limit: number | null): Promise<number> {
  if (limit === null) return 0;
  const spent = (await sessionSpending(services.store.db, session.id)).costUsd ?? 0;
  if (spent >= limit) throw new MusterError("refused", reached(spent, limit), HINT);
  return spent;
}

const reached = (spent: number, limit: number): string =>
  `The session has spent ${formatUsd(spent)}, and its budget is ${formatUsd(limit)}.`;
