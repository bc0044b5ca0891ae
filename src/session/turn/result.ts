import type { Failure, TurnEnded } from "../../core/events.ts";
import { shellWord } from "../../core/shell.ts";
import { runsOf } from "../../ledger/book.ts";
import { NOTHING, plus, spendingOf } from "../../ledger/measures.ts";
import { factsOf } from "../../ledger/prices.ts";
import type { TurnResult } from "../types.ts";
import type { Outcome } from "./attempt.ts";
import type { Turn } from "./state.ts";

export function endingOf(turn: Turn, outcome: Outcome): TurnEnded {
  const { status, runtime, model, waste } = outcome;
  const ended = { type: "turn.ended", status, runtime, model, waste } as const;
  if (status === "completed") return ended;
  if (outcome.status !== "failed" || turn.signal.aborted)
    return { ...ended, status: "interrupted", error: turn.stoppedBy };
  const { crashed: _, ...error } = outcome.failure;
  return { ...ended, error: { ...error, hint: hintFor(turn, runtime, outcome.failure) } };
}

/** Work never moves to another provider unasked, so a limit gets the command for moving it. */
function hintFor(turn: Turn, runtime: string, { kind, hint, resetsAt }: Failure): string | undefined {
  const resume = `muster chat -c ${shellWord(turn.session.name)}`;
  const there = runtime === turn.session.runtime ? resume : `${resume} --runtime ${runtime}`;
  if (kind === "auth" || kind === "unavailable")
    return `${hint ?? ""} Your prompt is saved. To send it then: ${there} "go on"`.trim();
  if (kind !== "limit") return hint;
  const other = turn.connections.runtimes.alternativeTo(runtime);
  const reset =
    resetsAt === undefined ? "" : `The limit resets at ${new Date(resetsAt).toString().slice(4, 21)}. `;
  return `${reset}To go on elsewhere now: ${resume} --runtime ${other} "go on"`;
}

export async function resultOf(turn: Turn, ended: TurnEnded, receipt: string): Promise<TurnResult> {
  const { services, session } = turn;
  const runs = await runsOf(services.store.db, session.id, session.turns);
  const { usage, costUsd, unpricedRuns } = spendingOf(runs.reduce(plus, NOTHING));
  const unpriced = runs.length > 0 ? unpricedRuns > 0 : !factsOf(ended.model, services.settings).price;
  return {
    ...ended,
    session: session.name,
    turn: session.turns,
    text: turn.events.findLast((event) => event.type === "reply")?.text ?? "",
    thread: turn.thread,
    usage,
    costUsd: unpriced ? null : costUsd,
    receipt,
  };
}
