import type { Spend, UsageReport } from "../core/events.ts";
import type { ModelFacts, Price, Rates } from "../core/prices.ts";
import type { Settings } from "../core/settings.ts";
import { promptTokens } from "../core/usage.ts";
import { bookable } from "./bookable.ts";
import generated from "./price-table.json" with { type: "json" };

/** By `provider/model`: the window, four rates, then a threshold and four rates for each tier. */
const TABLE: Record<string, string> = generated;

/** What the user's settings, or else the price table, say of a model. */
export function factsOf(model: string | null, settings: Settings): ModelFacts {
  if (model === null) return { price: null, window: null };
  const names = spellings(model);
  const listed = lookUp(TABLE, names);
  const [window = null, ...numbers] = listed?.split(" ").map(Number) ?? [];
  return {
    price: lookUp(settings.prices, names) ?? (listed ? priceFrom(numbers) : null),
    window: lookUp(settings.windows, names) ?? window,
  };
}

/** Runtimes name one model with or without its maker, its release date and a `[1m]` window suffix. */
function spellings(model: string): string[] {
  const bare = model.replace(/^(?:openai|anthropic)\//, "").replace(/\[\w+\]$/, "");
  const undated = bare.replace(/-\d{4}-?\d\d-?\d\d$/, "");
  const withMakers = (name: string) =>
    name.includes("/") ? [name] : [name, `openai/${name}`, `anthropic/${name}`, `openai-codex/${name}`];
  return [model, ...withMakers(bare), ...withMakers(undated)];
}

function lookUp<Value>(table: Record<string, Value>, names: string[]): Value | undefined {
  const name = names.find((name) => Object.hasOwn(table, name));
  return name === undefined ? undefined : table[name];
}

function priceFrom(numbers: number[]): Price {
  const ratesAt = (index: number): Rates => {
    const [input = 0, cacheRead = 0, cacheWrite = 0, output = 0] = numbers.slice(index);
    return { input, cacheRead, cacheWrite, output };
  };
  const tiers = [];
  for (let index = 4; index < numbers.length; index += 5)
    tiers.push({ above: numbers[index] ?? 0, ...ratesAt(index + 1) });
  return { ...ratesAt(0), tiers };
}

/** The rates for a request with a prompt of this size. */
export const ratesFor = (price: Price, tokens: number): Rates =>
  price.tiers?.findLast((tier) => tokens > tier.above) ?? price;

function costOf({ usage, cacheWriteHour = 0, source }: UsageReport, price: Price): number {
  // A remainder may sum many requests, so its size says nothing of their tier.
  const rates = source === "remainder" ? price : ratesFor(price, promptTokens(usage));
  const millionths =
    usage.input * rates.input +
    usage.cacheRead * rates.cacheRead +
    (usage.cacheWrite - cacheWriteHour) * rates.cacheWrite +
    cacheWriteHour * (price.cacheWriteHour ?? 2 * rates.input) +
    usage.output * rates.output;
  return millionths / 1e6;
}

/** Prices a request at today's rates. A later change of prices never reaches it. */
export function priced(reported: UsageReport, runtime: string, settings: Settings): Spend {
  const report = bookable(reported);
  const { price } = factsOf(report.model, settings);
  return { ...report, runtime, costUsd: price && costOf(report, price) };
}
