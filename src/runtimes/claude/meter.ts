import type { UsageReport } from "../../core/events.ts";
import { promptTokens } from "../../core/usage.ts";
import { type JsonObject, objectOf } from "../json.ts";
import { asCompaction, modelTotals, remainder, requestUsage, type Tally, tally } from "./usage.ts";

/** One turn's usage. Each request is reported as it ends, so that a killed process loses none. */
export class Meter {
  /** The message being streamed. */
  private open: JsonObject | null = null;
  private counted: Tally = [];
  private readonly seen = new Set<unknown>();
  private boundaryId: string | undefined;

  constructor(private readonly emit: (report: UsageReport) => void) {}

  /** Takes an event of the provider's stream. */
  stream(event: JsonObject): void {
    if (event.type === "message_start") {
      this.open = objectOf(event.message);
    } else if (event.type === "message_delta" && this.open) {
      const final = Object.entries(objectOf(event.usage)).filter(([, count]) => count);
      this.book(
        requestUsage({ ...this.open, usage: { ...objectOf(this.open.usage), ...Object.fromEntries(final) } }),
      );
      this.open = null;
    }
  }

  /** Takes a finished message. One that was not streamed, as in a retry, comes with its final usage. */
  message(message: JsonObject): void {
    if (!this.isStreaming(message)) this.book(requestUsage(message));
  }

  isStreaming(message: JsonObject): boolean {
    return this.open !== null && this.open.id === message.id;
  }

  compacted(boundaryId: string | undefined): void {
    this.boundaryId = boundaryId;
  }

  /** Books a stream that ended before its final counts. */
  cutOff(): void {
    if (this.open) this.book({ ...requestUsage(this.open), incomplete: true });
    this.open = null;
  }

  book(report: UsageReport): void {
    if (report.requestId && this.seen.has(report.requestId)) return;
    this.seen.add(report.requestId);
    this.counted = tally(this.counted, report);
    this.emit(report);
  }

  /** Books what the turn's result holds beyond the known requests. Its other totals run on across turns. */
  settle(result: JsonObject): void {
    this.cutOff();
    // Output that no input goes with is only Claude Code's guess at a stream that was cut off.
    for (const rest of remainder(modelTotals(result.model_usage_since_last_result), this.counted))
      if (promptTokens(rest.usage) > 0)
        this.emit(this.boundaryId ? asCompaction(rest, this.boundaryId) : { ...rest, source: "remainder" });
  }
}
