import type { TranscriptBatch, TranscriptEntry, TranscriptFile } from "../../contract.ts";
import { countOf, objectOf, stringOf } from "../../json.ts";
import { eachRecord } from "../../json-records.ts";
import { readTranscript, type Translator } from "../../transcript-lines.ts";
import { idsOf, type Rollouts } from "./files.ts";
import { RolloutTranslator } from "./translator.ts";

/** The first `end` bytes of a file. */
interface Part {
  path: string;
  end: number;
}

/** Reads a thread from its start, which for a fork lies in another thread's file. */
export async function* readRollout(
  rollouts: Rollouts,
  file: TranscriptFile,
  cursor: string | null,
): AsyncGenerator<TranscriptBatch> {
  const [, reached, place = null] = /^(.*?) (.*)$/s.exec(cursor ?? "") ?? [];
  const own = { path: file.path, end: Number.POSITIVE_INFINITY };
  const isReached = ({ path }: Part) => idsOf(path).rollout === reached;
  const parts = cursor !== null && isReached(own) ? [own] : await withSources(rollouts, [own]);

  for (const part of parts.slice(Math.max(0, parts.findIndex(isReached)))) {
    const { thread, rollout } = idsOf(part.path);
    const open = (saved: unknown) =>
      part === own ? new RolloutTranslator(saved) : inherited(saved, part.end, thread === file.id);
    for await (const batch of readTranscript(part.path, isReached(part) ? place : null, open)) {
      const bytesRead = part === own ? Math.min(batch.bytesRead, file.size) : 0;
      yield { entries: batch.entries, cursor: `${rollout} ${batch.cursor}`, bytesRead };
      if (batch.bytesRead > part.end) break;
    }
  }
}

/** A fork's header names the file that holds its history, and how much of that file is its own past. */
async function withSources(rollouts: Rollouts, parts: [Part, ...Part[]]): Promise<Part[]> {
  for await (const header of eachRecord(parts[0].path)) {
    const base = objectOf(objectOf(header.payload).history_base);
    const id = stringOf(base.thread_id);
    const path = id && rollouts.source(id);
    if (!path || parts.some((part) => part.path === path)) break;
    return withSources(rollouts, [{ path, end: countOf(base.end_byte_offset) }, ...parts]);
  }
  return parts;
}

/** Another thread's turns are this one's history, but neither its spend nor turns that Muster sent to it. */
function inherited(saved: unknown, end: number, sameThread: boolean): Translator {
  const translator = new RolloutTranslator(saved);
  const asHistory = (entry: TranscriptEntry): TranscriptEntry[] => {
    if (sameThread) return [entry];
    if (entry.type === "prompt") return [{ ...entry, own: false }];
    return entry.type === "usage" ? [] : [entry];
  };
  return {
    skips: translator.skips,
    translate: (record, offset) =>
      offset < end ? translator.translate(record, offset).flatMap(asHistory) : [],
    save: () => translator.save(),
  };
}
