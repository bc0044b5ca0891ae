import type { UsageReport } from "../../core/events.ts";
import { totalTokens } from "../../core/usage.ts";
import { countOf, type JsonObject, objectOf, objectsOf, stringOf } from "../json.ts";
import { wasCutOff } from "./messages.ts";
import { asCompaction, beyond, modelTotals, remainder, requestUsage, type Tally, tally } from "./usage.ts";

type Entry = UsageReport & { at: number | null };

/** Sub-agents that run side by side interleave their blocks in older transcripts, up to about this many. */
const MAX_HELD = 32;

/**
 * A transcript's usage. A message is written once for each block, and only its last line need have the final
 * counts, so it is held until the next one starts. A compaction's tokens are in no message: they are what
 * Claude Code's running totals gained beyond the messages since they were last written.
 */
export class TranscriptMeter {
  private held: Entry[];
  /** The last request reported, whose remaining blocks may be written after the file was read. */
  private last: UsageReport | undefined;
  /** The last running totals, plus every request since. */
  private counted: Tally;
  private boundaryId: string | undefined;
  /** Whether the totals have also gained spend that is recorded in another file: a sub-agent's or a parent's. */
  private mixed: boolean;

  constructor(saved: JsonObject) {
    this.held = objectsOf(saved.held).map((entry) => ({ ...restore(entry), at: countOf(entry.at) || null }));
    this.last = saved.last ? restore(objectOf(saved.last)) : undefined;
    this.counted = objectsOf(saved.counted).map(restore);
    this.boundaryId = stringOf(saved.boundaryId);
    this.mixed = saved.mixed === true;
  }

  save(): JsonObject {
    const { held, last, counted, boundaryId, mixed } = this;
    return { held, last, counted, boundaryId, mixed };
  }

  /** Takes one line of a message, and gives the requests that are now known to be over. */
  block(line: JsonObject, at: number | null): Entry[] {
    const message = objectOf(line.message);
    const ofSubagent = line.isSidechain === true;
    if (objectsOf(message.content).some(({ name }) => name === "Agent" || name === "Task")) this.mixed = true;
    const entry: Entry = {
      ...requestUsage(message),
      at,
      ...(ofSubagent && { source: "subagent" }),
      ...(wasCutOff(line) && { incomplete: true }),
    };
    const index = entry.requestId
      ? this.held.findIndex(({ requestId }) => requestId === entry.requestId)
      : -1;
    const earlier = this.held[index];
    if (earlier) {
      if (totalTokens(entry.usage) >= totalTokens(earlier.usage)) this.held[index] = entry;
      return [];
    }
    const over = this.release(ofSubagent ? MAX_HELD : 0);
    if (totalTokens(entry.usage) > 0) this.held.push(entry);
    return over;
  }

  flush(): Entry[] {
    return this.release(0);
  }

  compacted(boundaryId: string | undefined): void {
    // Only a fork starts at a boundary, and it inherits totals without the messages behind them.
    if (this.counted.length === 0 && this.held.length === 0) this.mixed = true;
    this.boundaryId = boundaryId;
  }

  totals(byModel: unknown): Entry[] {
    const entries = this.flush();
    const totals = modelTotals(byModel);
    const { boundaryId } = this;
    if (boundaryId && !this.mixed)
      for (const rest of remainder(totals, this.counted))
        entries.push({ ...asCompaction(rest, boundaryId), at: null });
    this.counted = totals.reduce(tally, []);
    this.boundaryId = undefined;
    this.mixed = false;
    return entries;
  }

  private release(keep: number): Entry[] {
    const over = this.held.splice(0, Math.max(0, this.held.length - keep));
    const entries = over.flatMap((entry) => this.unreported(entry));
    this.counted = entries.reduce(tally, this.counted);
    return entries;
  }

  private unreported(entry: Entry): Entry[] {
    const { last } = this;
    this.last = entry;
    if (!entry.requestId || entry.requestId !== last?.requestId) return [entry];
    const requestId = `${entry.requestId}:${totalTokens(entry.usage)}`;
    return beyond(entry, last).map((rest) => ({ ...rest, requestId, source: "remainder", at: entry.at }));
  }
}

function restore({ model, usage, cacheWriteHour, requestId, source, incomplete }: JsonObject): UsageReport {
  const { input, cacheRead, cacheWrite, output, reasoning } = objectOf(usage);
  return {
    type: "usage",
    model: String(model),
    usage: {
      input: countOf(input),
      cacheRead: countOf(cacheRead),
      cacheWrite: countOf(cacheWrite),
      output: countOf(output),
      reasoning: countOf(reasoning),
    },
    ...(typeof cacheWriteHour === "number" && { cacheWriteHour }),
    ...(typeof requestId === "string" && { requestId }),
    ...(source === "subagent" && { source }),
    ...(incomplete === true && { incomplete }),
  };
}
