import type { Recorded, Spend } from "../core/events.ts";
import type { Owned, RunsTable } from "../store/schema.ts";
import { NOTHING } from "./measures.ts";

/** A run as the events alone give it. */
export type Run = Omit<RunsTable, keyof Owned | "session_id">;

export const runKey = (run: Pick<Run, "turn" | "runtime" | "model">): string =>
  `${run.turn}\n${run.runtime}\n${run.model}`;

/** Adds an event to the runs that it bears on. The ledger is this function over the record, and no more. */
export function tally(runs: Map<string, Run>, event: Recorded): void {
  if (event.type === "usage") runs.set(runKey(event), withSpend(runs.get(runKey(event)), event));
  if (event.type !== "turn.ended") return;
  const { status, waste, turn, runtime, model } = event;
  // A killed turn's ending names no model, and any of its runs may have been at work.
  const ending =
    model === null
      ? [...runs.values()].filter((run) => run.turn === turn && status === "interrupted")
      : [runs.get(runKey({ turn, runtime, model })) ?? []].flat();
  for (const run of ending)
    runs.set(runKey(run), {
      ...run,
      // A request that was in flight may have been billed without ever being reported.
      incomplete_runs: status === "interrupted" ? 1 : run.incomplete_runs,
      waste_tokens: waste?.avoidableTokens ?? 0,
      waste_usd: waste?.avoidableUsd ?? 0,
    });
}

function withSpend(earlier: Run | undefined, spend: Recorded<Spend>): Run {
  const { turn, runtime, model, at, usage, costUsd } = spend;
  const run = earlier ?? { ...NOTHING, runs: 1, turn, runtime, model, at, day: localDay(at) };
  return {
    ...run,
    input: run.input + usage.input,
    cache_read: run.cache_read + usage.cacheRead,
    cache_write: run.cache_write + usage.cacheWrite,
    output: run.output + usage.output,
    reasoning: run.reasoning + usage.reasoning,
    cost_usd: run.cost_usd + (costUsd ?? 0),
    unpriced_runs: costUsd === null ? 1 : run.unpriced_runs,
    incomplete_runs: spend.incomplete ? 1 : run.incomplete_runs,
  };
}

export function localDay(at: number): string {
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
