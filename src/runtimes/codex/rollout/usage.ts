import type { UsageReport } from "../../../core/events.ts";
import { promptTokens, totalTokens, type Usage, usageBeyond } from "../../../core/usage.ts";
import { countOf, isObject, type JsonObject, objectOf, stringOf } from "../../json.ts";

/** Codex counts cache reads and writes inside the input. Its `total_tokens` is wrong after an overflow. */
function usageOf(counts: unknown): Usage {
  const tokens = objectOf(counts);
  const cacheRead = countOf(tokens.cached_input_tokens);
  const cacheWrite = countOf(tokens.cache_write_input_tokens);
  return {
    input: Math.max(0, countOf(tokens.input_tokens) - cacheRead - cacheWrite),
    cacheRead,
    cacheWrite,
    output: countOf(tokens.output_tokens),
    reasoning: countOf(tokens.reasoning_output_tokens),
  };
}

export const UNKNOWN_MODEL = "unknown";

/** Finds each model request once, in a rollout's exact records or, without them, its running totals. */
export class Meter {
  model = UNKNOWN_MODEL;
  /** The turn, or failing that the thread. A fork's copy of a request has the same one. */
  scope = "";
  /** Whether a first total stands for a request. At a resume or a fork, Codex repeats an old one. */
  expectsRequest = false;
  private total: JsonObject | null = null;
  /** An exact record has already told of the next rise in the total. */
  private recorded = false;

  constructor(saved: JsonObject) {
    this.model = stringOf(saved.model) ?? this.model;
    this.scope = stringOf(saved.scope) ?? this.scope;
    this.expectsRequest = saved.expectsRequest === true;
    this.total = isObject(saved.total) ? saved.total : null;
    this.recorded = saved.recorded === true;
  }

  exact(record: JsonObject): UsageReport {
    this.recorded = true;
    const usage = usageOf(record.usage);
    return {
      type: "usage",
      model: stringOf(record.model) ?? this.model,
      usage,
      // Some compatible servers give every response the same id, or none.
      requestId: `${stringOf(record.response_id) ?? ""}@${this.place(record.thread_token_usage)}`,
      ...(totalTokens(usage) === 0 && { incomplete: true }),
    };
  }

  running({ total_token_usage: total, last_token_usage: last }: JsonObject): UsageReport | null {
    if (!isObject(total)) return null;
    const now = usageOf(total);
    const before = this.total && usageOf(this.total);
    if (before && totalTokens(now) === totalTokens(before)) return null;
    const counted = this.recorded || !(before || this.expectsRequest);
    this.total = total;
    this.recorded = false;
    const rose = before && totalTokens(now) > totalTokens(before);
    const usage = rose ? usageBeyond(now, before) : usageOf(last);
    if (counted || totalTokens(now) === 0 || totalTokens(usage) === 0) return null;
    return { type: "usage", model: this.model, usage, requestId: this.place(total) };
  }

  private place(total: unknown): string {
    const usage = usageOf(total);
    return `${this.scope}:${promptTokens(usage)}:${usage.output}`;
  }
}
