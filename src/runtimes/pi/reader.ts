import { withoutMarked } from "../../core/marks.ts";
import type { TranscriptEntry } from "../contract.ts";
import { countOf, type JsonObject, objectOf, stringOf } from "../json.ts";
import type { Translator } from "../transcript-lines.ts";
import { findAbandoned } from "./branches.ts";
import { ORIGIN } from "./protocol.ts";
import { readHeader } from "./thread-file.ts";
import {
  compactionOf,
  entryUsage,
  isUnfinished,
  messageUsage,
  modelOf,
  stepsOf,
  textOf,
} from "./translate.ts";

type Undated<Entry = TranscriptEntry> = Entry extends unknown ? Omit<Entry, "at"> : never;

/** The words of a prompt, without what Muster put before them. Empty for any other message. */
export const promptOf = (message: JsonObject): string =>
  message.role === "user" && message[ORIGIN] !== "history" ? withoutMarked(textOf(message.content)) : "";

/** Reads the conversation from the live branch of a Pi file, and spend from every branch. */
export async function openReader(path: string, saved: unknown, from: number): Promise<Translator> {
  const state = objectOf(saved);
  // Pi's migration and a move of directory both write the file anew: the same records, under a new header.
  const { header, bytes } = readHeader(path);
  const layout = `${header?.version ?? 1}:${bytes}`;
  const rewinds = from > 0 && state.layout !== layout;
  const isAbandoned = await findAbandoned(path, rewinds ? 0 : from);

  const alreadyRead = countOf(state.records);
  let records = rewinds ? 0 : alreadyRead;
  let model = stringOf(state.model) ?? null;
  /** A failed response ends the turn only if no retry follows it. */
  let stopReason = stringOf(state.stopReason);

  function takeStop(): TranscriptEntry[] {
    if (!stopReason) return [];
    const status = stopReason === "aborted" ? "interrupted" : "failed";
    stopReason = undefined;
    return [{ type: "stopped", status, at: null }];
  }

  function fromMessage(message: JsonObject): Undated[] {
    if (message.role === "assistant")
      stopReason = isUnfinished(message) ? String(message.stopReason) : undefined;
    const text = promptOf(message);
    if (text) return [...takeStop(), { type: "prompt", text, own: message[ORIGIN] === "prompt" }];
    return stepsOf(message);
  }

  function fromRecord(record: JsonObject, isLive: boolean): Undated[] {
    if (record.type === "model_change") model = modelOf({ provider: record.provider, model: record.modelId });
    if (record.type === "compaction")
      return compactionOf(record, model).filter(({ type }) => isLive || type === "usage");
    if (record.type !== "message") return entryUsage(record, model);
    const message = objectOf(record.message);
    if (message[ORIGIN] === "history") return [];
    model = modelOf(message) ?? model;
    return [...(isLive ? fromMessage(message) : []), ...messageUsage(message, model)];
  }

  return {
    rewinds,
    translate(record, offset) {
      if (++records <= alreadyRead) return [];
      const at = Date.parse(stringOf(record.timestamp) ?? "") || null;
      return fromRecord(record, !isAbandoned(offset)).map((entry) => ({ at, ...entry }));
    },
    finish: takeStop,
    // A cursor from within what a rewind passes over must rewind again.
    save: () => (records < alreadyRead ? saved : { layout, records, model, stopReason }),
  };
}
