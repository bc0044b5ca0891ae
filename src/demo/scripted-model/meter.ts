import { createHash } from "node:crypto";
import type { Charge, ModelRequest, Tokens } from "./types.ts";

export const tokensIn = (text: string): number => Math.ceil(Buffer.byteLength(text) / 4);

type InputCharge = Omit<Charge, "output" | "reasoning">;

/** Every prefix of a request, shortest first, with its size and the client's cache mark. */
function prefixesOf({ api, model, tools, items }: ModelRequest) {
  const hash = createHash("sha1").update(`${api} ${model}`);
  let tokens = 0;
  return [
    ...tools.map(({ definition, cache }) => ({ text: definition, cache })),
    ...items.map(({ role, text, cache }) => ({ text: `${role}: ${text}\n`, cache })),
  ].map(({ text, cache }) => {
    tokens += tokensIn(text);
    return { key: hash.update(text).copy().digest("base64"), tokens, cache };
  });
}

/** Prices a request's input as a provider with a prompt cache would, and adds the request to `cached`. */
export function meterInput(request: ModelRequest, cached: Set<string>, explicit: boolean): InputCharge {
  const prefixes = prefixesOf(request);
  const total = prefixes.at(-1)?.tokens ?? 0;
  const cacheable = explicit ? prefixes.slice(0, prefixes.findLastIndex((p) => p.cache) + 1) : prefixes;
  const cacheRead = cacheable.findLast(({ key }) => cached.has(key))?.tokens ?? 0;
  for (const { key, cache } of cacheable) if (cache || !explicit) cached.add(key);

  const unread = (prefix?: { tokens: number }) => Math.max(0, (prefix?.tokens ?? 0) - cacheRead);
  const cacheWrite = explicit ? unread(cacheable.at(-1)) : 0;
  const cacheWriteHour = unread(cacheable.findLast(({ cache }) => cache === "1h"));
  return { input: total - cacheRead - cacheWrite, cacheRead, cacheWrite, cacheWriteHour };
}

export function billFor(requests: ModelRequest[]): Tokens {
  const sum = (field: keyof Tokens) =>
    requests.reduce((total, { charge }) => total + (charge?.[field] ?? 0), 0);
  return {
    input: sum("input"),
    cacheRead: sum("cacheRead"),
    cacheWrite: sum("cacheWrite"),
    output: sum("output"),
    reasoning: sum("reasoning"),
  };
}
