/** A token count at a glance: 950, 12.3k, 4.56M. */
export function formatTokens(tokens: number): string {
  if (tokens < 1000) return String(Math.round(tokens));
  const [size, unit] = tokens < 999_500 ? [1e3, "k"] : tokens < 999_500_000 ? [1e6, "M"] : [1e9, "G"];
  return `${Number((tokens / size).toPrecision(3))}${unit}`;
}

export function formatUsd(usd: number | null): string {
  if (usd === null) return "unpriced";
  if (usd > 0 && usd < 0.0001) return "<$0.0001";
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;
}

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;
