import { type Price, UNPRICED_RATES } from "../core/prices.ts";

/** A partial fold is due once its rent has come to this many times its cost. */
const PARTIAL_PATIENCE = 1.5;

/** What a fold would do, in tokens: those that it would drop, and those that it would take out of the cache. */
export interface Offer {
  saved: number;
  rewritten: number;
}

/** The tokens carried so far, once for each request, that a partial fold and beyond that a full one would drop. */
export interface Rent {
  partial: number;
  full: number;
}

export const NO_RENT: Rent = { partial: 0, full: 0 };

/** What it costs to write a cached token again, in reads of it. With no discount for the cache, nothing. */
export function rewriteCost(price: Price | null): number {
  const { cacheRead, cacheWrite, input } = price?.input ? price : UNPRICED_RATES;
  return Math.max(0, Math.max(cacheWrite, input) - cacheRead) / Math.max(cacheRead, input / 100);
}

export const rentAfter = (rent: Rent, full: Offer, partial: Offer | null, requests: number): Rent => ({
  partial: rent.partial + requests * (partial?.saved ?? 0),
  full: rent.full + requests * Math.max(0, full.saved - (partial?.saved ?? 0)),
});

/**
 * No one knows how long a session will last, so a fold waits until the rent has paid for it. When a partial
 * fold is due anyway, a full one need only pay for the difference.
 */
export function dueFold(
  rent: Rent,
  offers: { full: Offer; partial: Offer | null },
  { rewrite, patience }: { rewrite: number; patience: number },
): "full" | "partial" | null {
  const { full, partial } = offers;
  const partialDue =
    partial && partial.saved > 0 && rent.partial >= PARTIAL_PATIENCE * rewrite * partial.rewritten;
  const extra = full.rewritten - (partialDue ? partial.rewritten : 0);
  if (full.saved > 0 && rent.full >= patience * rewrite * extra) return "full";
  return partialDue ? "partial" : null;
}
