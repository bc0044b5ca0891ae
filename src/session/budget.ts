import { MusterError } from "../core/errors.ts";
import type { SessionEvent } from "../core/events.ts";
import { formatUsd } from "../core/format.ts";
import { sessionSpending } from "../ledger/report.ts";
import type { Turn } from "./turn-state.ts";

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
    if (limit === null) return new Budget(turn, null, 0);
    const { costUsd } = await sessionSpending(turn.services.store.db, turn.session.id);
    if ((costUsd ?? 0) >= limit) throw new MusterError("refused", reached(costUsd ?? 0, limit), HINT);
    return new Budget(turn, limit, costUsd ?? 0);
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

const reached = (spent: number, limit: number): string =>
  `The session has spent ${formatUsd(spent)}, and its budget is ${formatUsd(limit)}.`;
