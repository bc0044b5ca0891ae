import { join } from "node:path";
import type { Transcripts } from "../contract.ts";
import type { Install } from "./install.ts";
import { describeRollout, readTitles } from "./rollout/describe.ts";
import { readRollout } from "./rollout/read.ts";

/** Beside the rollouts, these hold prompts, replies, or what Codex has drawn from them. */
const OTHER_COPIES = ["history.jsonl", "session_index.jsonl", "memories", "log"];
const DATABASES = ["state_5", "thread_history_1", "logs_2", "memories_1"];

export function codexTranscripts({ rollouts, program, transport }: Install): Transcripts {
  // `exec` saves the name of Muster's profile in the thread, and Codex then wants to be given another.
  const sandbox = transport === "exec" ? ["--sandbox", "workspace-write"] : [];
  const databases = DATABASES.flatMap((name) => [`${name}.sqlite`, `${name}.sqlite-wal`]);
  let titles: ReturnType<typeof readTitles> | undefined;
  return {
    locations: [
      rollouts.active,
      rollouts.archived,
      ...[...OTHER_COPIES, ...databases].map((name) => join(rollouts.home, name)),
    ],
    async list() {
      titles = undefined;
      return rollouts.list();
    },
    find: async (threadId) => rollouts.find(threadId),
    async describe({ id, path }) {
      const info = await describeRollout(rollouts, path);
      titles ??= readTitles(rollouts);
      return info && { ...info, title: (await titles).get(id) || null };
    },
    read: (file, cursor) => readRollout(rollouts, file, cursor),
    resumeCommand: ({ id }) => [program.command, "resume", ...sandbox, id],
  };
}
