import { formatTokens, formatUsd } from "../core/format.ts";
import type { Spending, Waste } from "../index.ts";

/** A cost, with a plus where some of the spend is unpriced or was not reported. */
export function costText({ costUsd, unpricedRuns, incompleteRuns }: Spending): string {
  return formatUsd(costUsd) + (costUsd !== null && unpricedRuns + incompleteRuns > 0 ? "+" : "");
}

export function wasteText({ avoidableTokens, avoidableUsd, remedy }: Waste): string {
  const cost = avoidableUsd === null ? "" : ` (${formatUsd(avoidableUsd)})`;
  return `Replay waste: about ${formatTokens(avoidableTokens)} tokens${cost}. ${remedy}`;
}
