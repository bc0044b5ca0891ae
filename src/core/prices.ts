/** US dollars per million tokens. */
export interface Rates {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

export interface Price extends Rates {
  /** The rate for a one-hour cache write, where it is not twice the input rate. */
  cacheWriteHour?: number;
  /** Rates for a whole request whose prompt is larger than `above` tokens, smallest first. */
  tiers?: (Rates & { above: number })[];
}

/** What is known of a model. Either part may be unknown. */
export interface ModelFacts {
  price: Price | null;
  /** The most tokens that a request may hold. */
  window: number | null;
}

/** Weights for a model with no price: a cache read is a tenth of plain input, and a write a quarter more. */
export const UNPRICED_RATES: Rates = { input: 1, cacheRead: 0.1, cacheWrite: 1.25, output: 1 };

/** How long a provider keeps an unused prompt in its cache. */
export const CACHE_LIFE_MS = 5 * 60_000;
