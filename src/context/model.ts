import type { Price } from "../core/prices.ts";

const UNKNOWN_WINDOW = 128_000;
const MOST_RESERVED = 48_000;

/** How long a provider keeps an unused prompt in its cache. */
export const CACHE_LIFE_MS = 5 * 60_000;

/** What a prompt token costs when read from the cache and when written to it. Plain input costs 1. */
export interface Weights {
  read: number;
  write: number;
}

export function weightsOf(price: Price | null): Weights {
  if (!price?.input) return { read: 0.1, write: 1.25 };
  return { read: price.cacheRead / price.input, write: Math.max(1, price.cacheWrite / price.input) };
}

/** The tokens that history may fill. The rest of the window is for the runtime's own prompt and the reply. */
export function roomIn(window: number | null): number {
  const size = window ?? UNKNOWN_WINDOW;
  return Math.floor(size - Math.min(size / 4, MOST_RESERVED));
}
