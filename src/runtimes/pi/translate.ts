/** Pi's messages and entries have one shape in its event stream and in its files, so both are read here. */
import type { Compaction, Step, UsageReport } from "../../core/events.ts";
import { totalTokens } from "../../core/usage.ts";
import { countOf, isObject, type JsonObject, objectOf, objectsOf, stringOf } from "../json.ts";

/** As Pi's `--model` takes it. */
export function modelOf({ provider, model }: JsonObject): string | null {
  if (typeof model !== "string") return null;
  return typeof provider === "string" ? `${provider}/${model}` : model;
}

export function textOf(content: unknown, separator = "\n"): string {
  if (typeof content === "string") return content;
  return objectsOf(content)
    .flatMap((block) => (block.type === "image" ? "[image]" : (stringOf(block.text) ?? [])))
    .join(separator);
}

/** A response that failed or was aborted. Pi neither runs its calls nor shows it to the model again. */
export const isUnfinished = ({ stopReason }: JsonObject): boolean =>
  stopReason === "error" || stopReason === "aborted";

export function stepsOf(message: JsonObject): Step[] {
  if (message.role === "toolResult") {
    const id = stringOf(message.toolCallId) ?? "";
    return [{ type: "tool.result", id, output: textOf(message.content), isError: message.isError === true }];
  }
  if (message.role !== "assistant" || isUnfinished(message)) return [];
  const text = textOf(message.content, "");
  const steps: Step[] = text.trim() ? [{ type: "reply", text }] : [];
  for (const { type, id, name, arguments: input } of objectsOf(message.content)) {
    if (type === "toolCall" && typeof id === "string" && typeof name === "string")
      steps.push({ type: "tool.call", id, name, input: objectOf(input) });
  }
  return steps;
}

/** What a response cost, or what a tool spent on a model of its own. */
export function messageUsage(message: JsonObject, currentModel: string | null): UsageReport[] {
  if (!isObject(message.usage)) return [];
  // Local servers give many responses one id, and old files have none. A fork's copy keeps the time too.
  const requestId = `${message.responseId ?? message.toolCallId ?? message.model}@${message.timestamp}`;
  const report = usageReport(message.usage, modelOf(message) ?? currentModel, requestId);
  if (message.role !== "assistant") return [{ ...report, source: "subagent" }];
  const isEmpty = totalTokens(report.usage) === 0;
  // The request was refused before the model began.
  if (isEmpty && isUnfinished(message) && objectsOf(message.content).length === 0) return [];
  return [isEmpty || isUnfinished(message) ? { ...report, incomplete: true } : report];
}

/** Spend that has an entry to itself: a branch's summary, cache warming or an extension's sub-agent. */
export function entryUsage(entry: JsonObject, currentModel: string | null): UsageReport[] {
  if (!isObject(entry.usage) || (entry.type !== "usage" && entry.type !== "branch_summary")) return [];
  const report = usageReport(entry.usage, modelOf(entry) ?? currentModel, `${entry.id}@${entry.timestamp}`);
  if (entry.type === "branch_summary") return [{ ...report, source: "compaction" }];
  return [{ ...report, source: entry.kind === "subagent" ? "subagent" : "remainder" }];
}

export function compactionOf(result: JsonObject, model: string | null): (UsageReport | Compaction)[] {
  if (!isObject(result.usage)) return [{ type: "compaction" }];
  // The event carries neither the entry's id nor the response's.
  const requestId = `compaction:${result.firstKeptEntryId}:${result.tokensBefore}`;
  return [{ ...usageReport(result.usage, model, requestId), source: "compaction" }, { type: "compaction" }];
}

function usageReport(counts: JsonObject, model: string | null, requestId: string): UsageReport {
  const usage = {
    input: countOf(counts.input),
    cacheRead: countOf(counts.cacheRead),
    cacheWrite: countOf(counts.cacheWrite),
    output: countOf(counts.output),
    reasoning: countOf(counts.reasoning),
  };
  const cacheWriteHour = countOf(counts.cacheWrite1h);
  const report: UsageReport = { type: "usage", model: model ?? "unknown", usage, requestId };
  return cacheWriteHour > 0 ? { ...report, cacheWriteHour } : report;
}
