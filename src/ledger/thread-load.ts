import type { UsageReport, Waste } from "../core/events.ts";
import { type Price, type Rates, UNPRICED_RATES } from "../core/prices.ts";
import { promptTokens, totalTokens } from "../core/usage.ts";
import { WASTE_REMEDY } from "./measures.ts";
import { ratesFor } from "./prices.ts";
import type { Outlook } from "./types.ts";

const MINUTE = 60_000;
/** Below this many tokens, a saving is not worth a flag or a new thread. */
const WORTH_SAVING = 10_000;

/** How large a thread has grown. A runtime sends all of it with every request. */
export interface ThreadLoad {
  model: string;
  tokens: number;
  /** The part that is the runtime's own prompt, which a fresh thread would carry too. */
  fixed: number;
  /** Tokens read so far that a fold would have spared. */
  rent: number;
  cachedUntil: number;
}

/** What a fold of the session would come to, in tokens, and what the thread's model costs. */
export interface Alternative {
  folded: number;
  price: Price | null;
}

const ratesAt = (price: Price | null, tokens: number): Rates =>
  price ? ratesFor(price, tokens) : UNPRICED_RATES;

/**
 * A fresh thread costs one rewrite of the cache, and staying costs rent on every request. For a thread that
 * grows steadily, the cheapest moment to move is when the rent paid has reached the price of moving.
 */
export function outlookOf(load: ThreadLoad, { folded, price }: Alternative, now: number): Outlook {
  const freshTokens = load.fixed + folded;
  const rates = ratesAt(price, load.tokens);
  const cold = now > load.cachedUntil;
  const resume = load.tokens * (cold ? rates.cacheWrite : rates.cacheRead);
  const fresh = freshTokens * ratesAt(price, freshTokens).cacheWrite;
  return {
    contextTokens: load.tokens,
    cold,
    resumeUsd: price && resume / 1e6,
    freshTokens,
    freshUsd: price && fresh / 1e6,
    freshPays: load.tokens - freshTokens >= WORTH_SAVING && resume + load.rent * rates.cacheRead >= fresh,
  };
}

/** The thread after a turn's requests. `sent` is what Muster gave it in this turn, in tokens. */
export function loadAfter(
  before: ThreadLoad | null,
  requests: UsageReport[],
  { sent, folded, now }: { sent: number; folded: number; now: number },
): ThreadLoad | null {
  const [first] = requests;
  const last = requests.at(-1);
  if (!first || !last) return before;
  const tokens = totalTokens(last.usage);
  const fixed = before?.fixed ?? Math.max(0, promptTokens(first.usage) - sent);
  const compacted = tokens < (before?.tokens ?? 0);
  const rent = before && !compacted ? before.rent + spared(before, folded, requests) : 0;
  const cacheLife = requests.some((request) => request.cacheWriteHour) ? 60 * MINUTE : 5 * MINUTE;
  return { model: last.model, tokens, fixed, rent, cachedUntil: now + cacheLife };
}

/** The tokens of earlier turns that a request carried beyond what a fold would have left. */
const excess = (load: ThreadLoad, folded: number, { usage }: UsageReport): number =>
  Math.max(0, Math.min(load.tokens, promptTokens(usage)) - load.fixed - folded);

const spared = (load: ThreadLoad, folded: number, requests: UsageReport[]): number =>
  requests.reduce((sum, request) => sum + excess(load, folded, request), 0);

/** The money that a fold would have saved these requests, if that is over half of their input cost. */
export function wasteOf(
  load: ThreadLoad,
  { folded, price }: Alternative,
  requests: UsageReport[],
): Waste | null {
  const kept = load.fixed + folded;
  let inputCost = 0;
  let saving = 0;
  for (const request of requests) {
    const { input, cacheRead, cacheWrite } = request.usage;
    const rates = ratesAt(price, promptTokens(request.usage));
    const uncachedCost = input * rates.input + cacheWrite * rates.cacheWrite;
    const tokens = excess(load, folded, request);
    const cached = Math.min(tokens, Math.max(0, cacheRead - kept));
    inputCost += uncachedCost + cacheRead * rates.cacheRead;
    saving += cached * rates.cacheRead + ((tokens - cached) * uncachedCost) / (input + cacheWrite || 1);
  }
  // The fold gives up the cache once. Earlier turns' rent pays for that first.
  const { cacheRead, cacheWrite } = ratesAt(price, kept);
  const rewrite = Math.min(kept, requests[0]?.usage.cacheRead ?? 0) * (cacheWrite - cacheRead);
  saving -= Math.max(0, rewrite - load.rent * cacheRead);

  const avoidableTokens = spared(load, folded, requests);
  if (avoidableTokens < WORTH_SAVING || saving <= inputCost / 2) return null;
  return { avoidableTokens, avoidableUsd: price && saving / 1e6, remedy: WASTE_REMEDY };
}
