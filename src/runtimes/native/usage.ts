import type { LanguageModelV4Usage } from "@ai-sdk/provider";
import type { UsageReport } from "../../core/events.ts";
import { NO_USAGE } from "../../core/usage.ts";
import { countOf, type JsonObject, objectOf } from "../json.ts";

/**
 * What one request cost. `final` is missing or empty when the stream broke or the server does not count.
 * Then all that is known is `opening`, the usage with which Anthropic's stream starts.
 */
export function countsOf(
  final: LanguageModelV4Usage | undefined,
  opening: JsonObject,
): Pick<UsageReport, "usage" | "cacheWriteHour" | "incomplete"> {
  const cacheWriteHour = countOf(objectOf(opening.cache_creation).ephemeral_1h_input_tokens);
  const hour = cacheWriteHour > 0 ? { cacheWriteHour } : {};
  if (final?.inputTokens.total === undefined) {
    const usage = {
      ...NO_USAGE,
      input: countOf(opening.input_tokens),
      cacheRead: countOf(opening.cache_read_input_tokens),
      cacheWrite: countOf(opening.cache_creation_input_tokens),
      output: countOf(opening.output_tokens),
    };
    return { usage, ...hour, incomplete: true };
  }
  const { inputTokens, outputTokens } = final;
  const usage = {
    input: countOf(inputTokens.noCache),
    cacheRead: countOf(inputTokens.cacheRead),
    cacheWrite: countOf(inputTokens.cacheWrite),
    output: countOf(outputTokens.total),
    reasoning: countOf(outputTokens.reasoning),
  };
  return { usage, ...hour };
}
