import type { TranscriptBatch, TranscriptEntry } from "./contract.ts";
import type { JsonObject } from "./json.ts";
import { describeDamage, type Found, type ReadOptions, readRecords } from "./json-records.ts";

/** Turns one runtime's records into entries, for one pass over one file. */
export interface Translator {
  skips?: ReadOptions["skips"];
  /** Read from the top, whatever the cursor says: the file has been rewritten, and its offsets have moved. */
  rewinds?: boolean;
  translate(record: JsonObject, offset: number): TranscriptEntry[];
  /** Whatever is still held back when the file ends. */
  finish?(): TranscriptEntry[];
  /** What a later pass needs in order to go on from here. It is kept in the cursor as JSON, so keep it small. */
  save?(): unknown;
}

/** Makes a translator from what the last one saved (`undefined` at first) and the offset that it starts at. */
export type OpenTranslator = (saved: unknown, from: number) => Translator | Promise<Translator>;

/** `Transcripts.read` for any runtime that keeps its threads as JSON Lines. */
export async function* readTranscript(
  path: string,
  cursor: string | null,
  open: OpenTranslator,
): AsyncGenerator<TranscriptBatch> {
  const [offset, saved]: unknown[] = cursor === null ? [] : JSON.parse(cursor);
  let bytesRead = typeof offset === "number" ? offset : 0;
  const translator = await open(saved, bytesRead);
  if (translator.rewinds) bytesRead = 0;
  const batch = (entries: TranscriptEntry[]): TranscriptBatch => ({
    entries,
    cursor: JSON.stringify(translator.save ? [bytesRead, translator.save()] : [bytesRead]),
    bytesRead,
  });

  const skips = translator.skips?.bind(translator);
  for await (const { found, end } of readRecords(path, { from: bytesRead, skips })) {
    const entries: TranscriptEntry[] = [];
    for (const each of found) {
      for (const entry of entriesOf(each, translator)) entries.push(entry);
    }
    bytesRead = end;
    yield batch(entries);
  }
  const rest = translator.finish?.() ?? [];
  if (rest.length > 0) yield batch(rest);
}

/** A record of a shape that no translator foresaw is damage too, and must not cost the rest of the thread. */
function entriesOf(found: Found, translator: Translator): TranscriptEntry[] {
  try {
    if (found.record) return translator.translate(found.record, found.offset);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
  }
  return [{ type: "damage", at: null, message: describeDamage(found) }];
}
