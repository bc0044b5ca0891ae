import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { codeOf } from "../../core/errors.ts";
import type { UsageReport } from "../../core/events.ts";
import type { RuntimeHost, TranscriptFile, TranscriptInfo, Transcripts } from "../contract.ts";
import { type JsonObject, stringOf } from "../json.ts";
import { eachRecord, readRecords } from "../json-records.ts";
import { readTranscript } from "../transcript-lines.ts";
import { filesBelow } from "./files.ts";
import { configDir } from "./program.ts";
import { isBulk, TranscriptTranslator } from "./translator.ts";
import { spokenIn } from "./user-lines.ts";

const EXTENSION = ".jsonl";
/** Claude Code writes a thread's title again whenever it would fall out of the last stretch of the file. */
const TAIL_BYTES = 64 * 1024;

const projectsDir = (host: RuntimeHost) => join(configDir(host), "projects");

export const claudeTranscripts = (host: RuntimeHost): Transcripts => ({
  locations: [projectsDir(host), join(configDir(host), "history.jsonl")],
  list: async () => listTranscripts(host),
  find: async (id) =>
    findTranscript(host, id) ?? listTranscripts(host).find((file) => file.id === id) ?? null,
  describe,
  read: ({ path }, cursor) => read(path, cursor),
  resumeCommand: ({ id }) => ["claude", "--resume", id],
});

const read = (path: string, cursor: string | null) =>
  readTranscript(path, cursor, (saved) => new TranscriptTranslator(saved));

/** A main thread's file, in whichever project's folder: it stays there when its directory moves. */
export function findTranscript(host: RuntimeHost, id: string): TranscriptFile | undefined {
  if (id !== basename(id)) return undefined;
  const files = projects(host).flatMap((project) => fileAt(join(project, id + EXTENSION)));
  return files.sort((a, b) => b.modifiedAt - a.modifiedAt)[0];
}

/** The requests of one of a thread's sub-agents. The live stream shows neither all of them nor their counts. */
export async function subagentUsage(threadPath: string, agentId: string): Promise<UsageReport[]> {
  const folder = join(dirname(threadPath), basename(threadPath, EXTENSION), "subagents");
  const reports: UsageReport[] = [];
  for (const { path } of fileAt(join(folder, `agent-${agentId}${EXTENSION}`)))
    for await (const { entries } of read(path, null))
      for (const { at: _, ...entry } of entries) if (entry.type === "usage") reports.push(entry);
  return reports;
}

function listTranscripts(host: RuntimeHost): TranscriptFile[] {
  return projects(host).flatMap((project) =>
    namesIn(project)
      .flatMap((name) =>
        name.endsWith(EXTENSION)
          ? [join(project, name)]
          : filesBelow(join(project, name, "subagents"), EXTENSION),
      )
      .flatMap(fileAt),
  );
}

const projects = (host: RuntimeHost) =>
  namesIn(projectsDir(host)).map((name) => join(projectsDir(host), name));

const namesIn = (folder: string): string[] => unlessAbsent(() => readdirSync(folder)) ?? [];

function fileAt(path: string): TranscriptFile[] {
  const stats = unlessAbsent(() => statSync(path, { throwIfNoEntry: false }));
  return stats?.isFile()
    ? [{ id: basename(path, EXTENSION), path, size: stats.size, modifiedAt: stats.mtimeMs }]
    : [];
}

/** Any other error is thrown, so that a thread which cannot be read never passes for a lost one. */
function unlessAbsent<Value>(look: () => Value): Value | undefined {
  try {
    return look();
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

async function describe(file: TranscriptFile): Promise<TranscriptInfo | null> {
  let first: JsonObject | undefined;
  let command: string | undefined;
  let prompt: string | undefined;
  for await (const line of eachRecord(file.path, { skips: isBulk })) {
    if (line.type !== "user" && line.type !== "assistant") continue;
    first ??= line;
    if (first.isSidechain || (line.type === "assistant" && command)) break;
    const spoken = spokenIn(line);
    if (spoken?.kind === "command") command = spoken.text;
    if (spoken?.kind === "prompt") prompt = spoken.text;
    if (prompt) break;
  }
  if (!first) return null;
  return {
    cwd: stringOf(first.cwd) ?? null,
    title: await titleOf(file),
    firstPrompt: prompt ?? command ?? null,
    parentId: first.isSidechain ? (stringOf(first.sessionId) ?? null) : null,
  };
}

/** The name that the user gave, or else the one that a model wrote. A `summary` is often of another thread. */
async function titleOf({ path, size }: TranscriptFile): Promise<string | null> {
  const skips = (head: string) => !/^{\s*"type":\s*"(?:custom-title|ai-title)"/.test(head);
  const titles: JsonObject = {};
  for await (const { found } of readRecords(path, { from: Math.max(0, size - TAIL_BYTES), skips }))
    for (const { record } of found) Object.assign(titles, record);
  return stringOf(titles.customTitle || titles.aiTitle) ?? null;
}
