import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../../../core/errors.ts";
import type { TranscriptFile } from "../../contract.ts";

const UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";
/** Rewinding a thread starts another file, which has an id of its own after the thread's. */
const ROLLOUT = new RegExp(`rollout-[^/]*?(${UUID})(?:_(${UUID}))?\\.jsonl(?:\\.zst)?$`);
const THREAD_ID = new RegExp(`^${UUID}$`);

export const isThreadId = (id: string): boolean => THREAD_ID.test(id);

export function idsOf(path: string): { thread?: string; rollout?: string } {
  const [, thread, rollout = thread] = ROLLOUT.exec(path) ?? [];
  return { thread, rollout };
}

/** The files in which Codex keeps its threads, one JSON record a line. */
export class Rollouts {
  readonly active: string;
  readonly archived: string;

  constructor(readonly home: string) {
    this.active = join(home, "sessions");
    this.archived = join(home, "archived_sessions");
  }

  list(): TranscriptFile[] {
    const latest = new Map(this.all().map((path) => [idsOf(path).thread, path]));
    return [...latest.values()].flatMap((path) => fileAt(path) ?? []);
  }

  find(threadId: string): TranscriptFile | null {
    const matches = (path: string) => path.includes(threadId) && idsOf(path).thread === threadId;
    const path = this.near(threadId).findLast(matches) ?? this.all().findLast(matches);
    return path ? fileAt(path) : null;
  }

  /** The file that a fork names as the source of its earlier history. */
  source(rolloutId: string): string | undefined {
    const matches = (path: string) => idsOf(path).rollout === rolloutId;
    return this.near(rolloutId).find(matches) ?? this.all().find(matches);
  }

  private all(): string[] {
    return [...rolloutsIn(this.archived), ...rolloutsIn(this.active)];
  }

  /** A thread's id starts with the time that it was made, and its folder is named for that local day. */
  private near(id: string): string[] {
    const made = new Date(Number.parseInt(id.slice(0, 8) + id.slice(9, 13), 16));
    const day = [made.getFullYear(), made.getMonth() + 1, made.getDate()];
    return rolloutsIn(join(this.active, ...day.map((part) => String(part).padStart(2, "0"))));
  }
}

/** Oldest first. Thousands of small calls are several times quicker without the thread pool. */
function rolloutsIn(folder: string): string[] {
  try {
    return readdirSync(folder)
      .sort()
      .flatMap((name) => {
        if (/^\d+$/.test(name)) return rolloutsIn(`${folder}/${name}`);
        return ROLLOUT.test(name) ? `${folder}/${name}` : [];
      });
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return [];
    throw error;
  }
}

function fileAt(path: string): TranscriptFile | null {
  const stats = statSync(path, { throwIfNoEntry: false });
  const id = idsOf(path).thread;
  return stats && id ? { id, path, size: stats.size, modifiedAt: stats.mtimeMs } : null;
}
