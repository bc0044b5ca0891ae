import type { Measures } from "../store/schema.ts";
import type { Spending } from "./types.ts";

export const WASTE_REMEDY =
  "Continue with --context auto, which moves to a fresh, folded thread when that pays.";

/** Builds a value for each measure. */
export function eachMeasure<Value>(of: (name: keyof Measures) => Value): Record<keyof Measures, Value> {
  return {
    input: of("input"),
    cache_read: of("cache_read"),
    cache_write: of("cache_write"),
    output: of("output"),
    reasoning: of("reasoning"),
    cost_usd: of("cost_usd"),
    runs: of("runs"),
    unpriced_runs: of("unpriced_runs"),
    incomplete_runs: of("incomplete_runs"),
    waste_tokens: of("waste_tokens"),
    waste_usd: of("waste_usd"),
  };
}

export const NOTHING: Measures = eachMeasure(() => 0);

export const plus = (a: Measures, b: Measures): Measures => eachMeasure((name) => a[name] + b[name]);
export const minus = (a: Measures, b: Measures): Measures => eachMeasure((name) => a[name] - b[name]);

/** Sums of floating-point costs differ in their last digits with the order of adding. */
const tidy = (usd: number): number => Number(usd.toFixed(9));

export function spendingOf(sum: Measures): Spending {
  const unpriced = sum.runs > 0 && sum.unpriced_runs === sum.runs && sum.cost_usd < 1e-9;
  const waste = {
    avoidableTokens: sum.waste_tokens,
    avoidableUsd: sum.waste_usd < 1e-9 ? null : tidy(sum.waste_usd),
    remedy: WASTE_REMEDY,
  };
  return {
    usage: {
      input: sum.input,
      cacheRead: sum.cache_read,
      cacheWrite: sum.cache_write,
      output: sum.output,
      reasoning: sum.reasoning,
    },
    costUsd: unpriced ? null : tidy(sum.cost_usd),
    runs: sum.runs,
    unpricedRuns: sum.unpriced_runs,
    incompleteRuns: sum.incomplete_runs,
    waste: sum.waste_tokens > 0 ? waste : null,
  };
}
