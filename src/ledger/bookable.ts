import type { UsageReport } from "../core/events.ts";
import { believable, totalTokens } from "../core/usage.ts";

const LONGEST_KEY = 500;

/** Text from a provider, made fit to be part of a key in either database. */
export const asKey = (text: string): string =>
  text.slice(0, LONGEST_KEY).replace(/[\p{Cc}\p{Cs}]/gu, "\ufffd");

/** A report as the ledger can hold it. One absurd count would overflow every total that it joined. */
export function bookable(report: UsageReport): UsageReport {
  const { model, requestId, cacheWriteHour } = report;
  const usage = believable(report.usage);
  return {
    ...report,
    model: asKey(model),
    usage,
    ...(requestId && { requestId: asKey(requestId) }),
    ...(cacheWriteHour && { cacheWriteHour: Math.min(cacheWriteHour, usage.cacheWrite) }),
    ...(totalTokens(usage) !== totalTokens(report.usage) && { incomplete: true }),
  };
}
