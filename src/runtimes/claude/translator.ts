import type { TranscriptEntry } from "../contract.ts";
import { type JsonObject, objectOf, stringOf } from "../json.ts";
import type { Translator } from "../transcript-lines.ts";
import { assistantSteps, isSynthetic, toolResults, wasCutOff } from "./messages.ts";
import { TranscriptMeter } from "./transcript-meter.ts";
import { spokenIn } from "./user-lines.ts";

/** The copies of every request and of edited files, which make up most of a transcript's bytes. */
export const isBulk = (head: string): boolean =>
  /^{"type":"(?:api-request|file-history|queue-operation)/.test(head);

/** How many lines back a repeated one is still noticed. */
const REMEMBERED_LINES = 100_000;

/** Reads a transcript in the order that it was written, so that turns which were rewound are kept. */
export class TranscriptTranslator implements Translator {
  readonly skips = isBulk;
  private readonly meter: TranscriptMeter;
  private readonly seen = new Set<unknown>();
  /** A slash command that the model has not answered yet, and may never. */
  private command: string | undefined;

  constructor(saved: unknown) {
    const { meter, command } = objectOf(saved);
    this.meter = new TranscriptMeter(objectOf(meter));
    this.command = stringOf(command);
  }

  save = () => ({ meter: this.meter.save(), command: this.command });

  finish = () => this.meter.flush();

  translate(line: JsonObject): TranscriptEntry[] {
    if (this.isRepeat(line)) return [];
    const at = Date.parse(stringOf(line.timestamp) ?? "") || null;
    if (line.type === "assistant") return this.assistant(line, at);
    if (line.isSidechain) return [];
    if (line.type === "cost-state") return this.meter.totals(line.modelUsage);
    if (line.subtype !== "compact_boundary") return this.user(line, at);
    this.meter.compacted(stringOf(line.uuid));
    return [...this.meter.flush(), { type: "compaction", at }];
  }

  private isRepeat({ uuid }: JsonObject): boolean {
    if (uuid === undefined) return false;
    if (this.seen.has(uuid)) return true;
    if (this.seen.size >= REMEMBERED_LINES) this.seen.clear();
    this.seen.add(uuid);
    return false;
  }

  private assistant(line: JsonObject, at: number | null): TranscriptEntry[] {
    const message = objectOf(line.message);
    if (isSynthetic(message) || line.isApiErrorMessage) {
      const failed = line.isApiErrorMessage && !line.isSidechain;
      return failed ? [...this.meter.flush(), { type: "stopped", status: "failed", at }] : [];
    }
    const entries: TranscriptEntry[] = this.meter.block(line, at);
    if (line.isSidechain) return entries;
    if (this.command) entries.push({ type: "prompt", text: this.command, own: false, at });
    this.command = undefined;
    if (!wasCutOff(line)) for (const step of assistantSteps(message)) entries.push({ ...step, at });
    return entries;
  }

  private user(line: JsonObject, at: number | null): TranscriptEntry[] {
    const spoken = spokenIn(line);
    if (!spoken)
      return line.type === "user" ? toolResults(objectOf(line.message)).map((step) => ({ ...step, at })) : [];
    const entries: TranscriptEntry[] = this.meter.flush();
    this.command = spoken.kind === "command" ? spoken.text : undefined;
    if (spoken.kind === "interruption") entries.push({ type: "stopped", status: "interrupted", at });
    if (spoken.kind === "prompt") entries.push({ type: "prompt", text: spoken.text, own: spoken.own, at });
    return entries;
  }
}
