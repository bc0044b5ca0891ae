import { codeOf } from "../../../core/errors.ts";
import type { TranscriptEntry } from "../../contract.ts";
import { readRecords } from "../../json-records.ts";
import { lastModelOf } from "./describe.ts";
import type { Rollouts } from "./files.ts";
import { RolloutTranslator } from "./translator.ts";
import { UNKNOWN_MODEL } from "./usage.ts";

/** Where a running thread's new records start: at a byte of its file, or failing that at a time. */
export interface TailStart {
  id: string;
  path?: string;
  offset?: number;
  since?: number;
}

/** Reads what Codex adds to a running thread's rollout. */
export class Tail {
  readonly translator = new RolloutTranslator();
  private path: string | undefined;
  private offset: number;

  constructor(
    private readonly rollouts: Rollouts,
    private readonly start: TailStart,
  ) {
    this.path = start.path;
    this.offset = start.offset ?? 0;
  }

  /** With `toEnd`, holds nothing back for what may follow. */
  async read(toEnd: boolean): Promise<TranscriptEntry[]> {
    const { since = 0 } = this.start;
    const entries = [...(await this.added()), ...(toEnd ? this.translator.finish() : [])];
    for (const entry of entries)
      if (entry.type === "usage" && entry.model === UNKNOWN_MODEL) entry.model = await this.earlierModel();
    return entries.filter(({ at }) => (at ?? since) >= since);
  }

  private async earlierModel(): Promise<string> {
    const { path } = this;
    return (path && (await lastModelOf({ path, size: this.start.offset ?? 0 }))) || UNKNOWN_MODEL;
  }

  private async added(): Promise<TranscriptEntry[]> {
    this.path ??= this.rollouts.find(this.start.id)?.path;
    if (!this.path) return [];
    const { translator } = this;
    const entries: TranscriptEntry[] = [];
    try {
      for await (const { found, end } of readRecords(this.path, {
        from: this.offset,
        skips: translator.skips,
      })) {
        for (const { record, offset } of found)
          if (record) entries.push(...translator.translate(record, offset));
        this.offset = end;
      }
    } catch (error) {
      // A new thread has no file until its first turn starts.
      if (codeOf(error) !== "ENOENT") throw error;
    }
    return entries;
  }
}
