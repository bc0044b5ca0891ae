import { existsSync } from "node:fs";
import { join } from "node:path";
import type { TranscriptInfo } from "../../contract.ts";
import { type JsonObject, objectOf, stringOf } from "../../json.ts";
import { eachRecord, isCompressed } from "../../json-records.ts";
import type { Rollouts } from "./files.ts";
import { isPrompt, parentOf, promptOf, recordOf } from "./records.ts";

const LAST_REQUEST_BYTES = 256 * 1024;
const NAMES_MODEL = /"type":"(?:turn_context|token_usage_record)"/;

const isContext = (head: string) => /"type":"(?:response_item|world_state|turn_context)"/.test(head);

/** A rollout's header and first prompt. `null` when it has neither. */
export async function describeRollout(
  rollouts: Rollouts,
  path: string,
): Promise<Omit<TranscriptInfo, "title"> | null> {
  let meta: JsonObject | undefined;
  let firstPrompt: string | null = null;
  for await (const line of eachRecord(path, { skips: isContext })) {
    const { kind, body } = recordOf(line);
    if (kind === "session_meta") meta ??= body;
    if (isPrompt(kind)) firstPrompt = promptOf(body);
    // A sub-agent may be given its task in another way, and then has no prompt anywhere.
    if (firstPrompt !== null || (kind === "token_count" && meta && parentOf(meta))) break;
  }
  if (!meta && firstPrompt === null) return null;
  const baseId = stringOf(objectOf(meta?.history_base).thread_id);
  const base = firstPrompt === null && baseId ? rollouts.source(baseId) : undefined;
  if (base && base !== path) firstPrompt = (await describeRollout(rollouts, base))?.firstPrompt ?? null;
  return { cwd: stringOf(meta?.cwd) ?? null, firstPrompt, parentId: parentOf(meta ?? {}) };
}

/** The model that a thread was using, where its file was `size` bytes long. */
export async function lastModelOf({ path, size }: { path: string; size: number }): Promise<string | null> {
  const end = isCompressed(path) ? Number.POSITIVE_INFINITY : size;
  const from = isCompressed(path) ? 0 : Math.max(0, size - LAST_REQUEST_BYTES);
  const skips = (head: string, offset: number) => offset >= end || !NAMES_MODEL.test(head);
  let model: string | null = null;
  for await (const line of eachRecord(path, { from, skips }))
    model = stringOf(recordOf(line).body.model) ?? model;
  return model;
}

/** The names that people gave their threads. The file is a log, so a later line wins. */
export async function readTitles({ home }: Rollouts): Promise<Map<unknown, string | undefined>> {
  const path = join(home, "session_index.jsonl");
  const titles = new Map<unknown, string | undefined>();
  if (!existsSync(path)) return titles;
  for await (const { id, thread_name } of eachRecord(path)) titles.set(id, stringOf(thread_name));
  return titles;
}
