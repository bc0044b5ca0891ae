import { statSync } from "node:fs";
import type { RuntimeHost, TranscriptFile, TranscriptInfo, Transcripts } from "../contract.ts";
import { objectOf, stringOf } from "../json.ts";
import { eachRecord } from "../json-records.ts";
import { readTranscript } from "../transcript-lines.ts";
import { findThread, threadFolders, threadPaths } from "./folders.ts";
import { piProgram } from "./program.ts";
import { openReader, promptOf } from "./reader.ts";

/** A thread can be named at any point, so its end is searched as well as its start. */
const TAIL_BYTES = 256 * 1024;

export const piTranscripts = (host: RuntimeHost): Transcripts => ({
  get locations() {
    return threadFolders(host);
  },
  list: async () => [...threadPaths(host)].flatMap(([id, path]) => fileAt(id, path) ?? []),
  async find(id) {
    const path = findThread(host, id);
    return path ? fileAt(id, path) : null;
  },
  describe,
  read: ({ path }, cursor) => readTranscript(path, cursor, (saved, from) => openReader(path, saved, from)),
  // By path: given an id, Pi looks in one project's folder, and matches prefixes.
  resumeCommand: ({ path }) => [piProgram(host).command, "--session", path],
});

function fileAt(id: string, path: string): TranscriptFile | null {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats?.isFile() ? { id, path, size: stats.size, modifiedAt: Math.floor(stats.mtimeMs) } : null;
}

async function describe({ path, size }: TranscriptFile): Promise<TranscriptInfo | null> {
  // A header's `parentSession` marks a fork, which is a conversation in its own right.
  const info: TranscriptInfo = { cwd: null, title: null, firstPrompt: null, parentId: null };
  let isTranscript = false;
  for await (const record of eachRecord(path)) {
    isTranscript ||= record.type === "session" || (record.type === "message" && "message" in record);
    if (record.type === "session") info.cwd = stringOf(record.cwd) ?? null;
    if (record.type === "session_info") info.title = stringOf(record.name) || null;
    info.firstPrompt = promptOf(objectOf(record.message)) || null;
    if (info.firstPrompt) break;
  }
  if (!isTranscript) return null;
  const skips = (head: string) => !head.includes('"session_info"');
  for await (const record of eachRecord(path, { from: Math.max(0, size - TAIL_BYTES), skips })) {
    if (record.type === "session_info") info.title = stringOf(record.name) || null;
  }
  return info;
}
