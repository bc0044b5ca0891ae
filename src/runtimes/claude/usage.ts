import type { UsageReport } from "../../core/events.ts";
import { addUsage, NO_USAGE, totalTokens, usageBeyond } from "../../core/usage.ts";
import { countOf, type JsonObject, objectOf, stringOf } from "../json.ts";

/** What Claude Code puts before the id of a message that was cut off. */
const CUT_OFF = /^msg_cut_/;

/** One request's usage, from a Messages API message. Its id is the same live, on disk and in a fork. */
export function requestUsage(message: JsonObject): UsageReport {
  const usage = objectOf(message.usage);
  const requestId = stringOf(message.id)?.replace(CUT_OFF, "");
  return {
    type: "usage",
    model: stringOf(message.model) ?? "unknown",
    usage: {
      input: countOf(usage.input_tokens),
      cacheRead: countOf(usage.cache_read_input_tokens),
      cacheWrite: countOf(usage.cache_creation_input_tokens),
      output: countOf(usage.output_tokens),
      reasoning: countOf(objectOf(usage.output_tokens_details).thinking_tokens),
    },
    ...hourly(countOf(objectOf(usage.cache_creation).ephemeral_1h_input_tokens)),
    ...(requestId && { requestId }),
  };
}

/** Claude Code's own totals, which it keeps by model. */
export function modelTotals(byModel: unknown): UsageReport[] {
  return Object.entries(objectOf(byModel)).map(([name, value]) => {
    const totals = objectOf(value);
    return {
      type: "usage",
      // A suffix such as `[1m]` selects a context size, and is no part of the name that the API answers with.
      model: name.replace(/\[\w+\]$/, ""),
      usage: {
        input: countOf(totals.inputTokens),
        cacheRead: countOf(totals.cacheReadInputTokens),
        cacheWrite: countOf(totals.cacheCreationInputTokens),
        output: countOf(totals.outputTokens),
        reasoning: countOf(totals.thinkingTokens),
      },
      ...hourly(countOf(totals.cacheCreationEphemeral1hInputTokens)),
    };
  });
}

const hourly = (tokens: number) => (tokens > 0 ? { cacheWriteHour: tokens } : {});

/** Sums of usage by model, in a form that survives JSON. */
export type Tally = UsageReport[];

export function tally(sums: Tally, { model, usage, cacheWriteHour = 0 }: UsageReport): Tally {
  const sum = sums.find((each) => each.model === model);
  const added: UsageReport = {
    type: "usage",
    model,
    usage: addUsage(sum?.usage ?? NO_USAGE, usage),
    ...hourly((sum?.cacheWriteHour ?? 0) + cacheWriteHour),
  };
  return [...sums.filter((each) => each !== sum), added];
}

/** What `total` holds beyond `counted`, as a list of one, or of none when that is nothing. */
export function beyond(total: UsageReport, counted: UsageReport | undefined): UsageReport[] {
  const usage = usageBeyond(total.usage, counted?.usage ?? NO_USAGE);
  const hour = Math.min(usage.cacheWrite, (total.cacheWriteHour ?? 0) - (counted?.cacheWriteHour ?? 0));
  return totalTokens(usage) > 0 ? [{ type: "usage", model: total.model, usage, ...hourly(hour) }] : [];
}

/**
 * The spend in Claude Code's totals that no known request accounts for. Totals go by the model that was asked
 * for and requests by the one that answered, so a request under a name that the totals lack is taken from
 * the largest of them.
 */
export function remainder(totals: UsageReport[], counted: Tally): UsageReport[] {
  const sums = totals.reduce(tally, []).sort((a, b) => totalTokens(b.usage) - totalTokens(a.usage));
  const nameOf = (model: string) =>
    (sums.find((sum) => sum.model === model) ?? sums.find((sum) => model.startsWith(sum.model)) ?? sums[0])
      ?.model;
  const known = counted
    .map((each) => ({ ...each, model: nameOf(each.model) ?? each.model }))
    .reduce(tally, []);
  return sums.flatMap((sum) =>
    beyond(
      sum,
      known.find(({ model }) => model === sum.model),
    ),
  );
}

/** A compaction's request has no id that Claude Code shows, so its boundary's id stands in. */
export const asCompaction = (report: UsageReport, boundaryId: string): UsageReport => ({
  ...report,
  source: "compaction",
  requestId: `${boundaryId}:${report.model}`,
});
