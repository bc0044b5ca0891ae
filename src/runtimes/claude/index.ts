import type { Runtime, RuntimeHost } from "../contract.ts";
import { ClaudeConnection } from "./connection.ts";
import { claudeTranscripts } from "./transcripts.ts";

/** Claude Code, driven over its stream-json protocol. */
export const claudeRuntime = (host: RuntimeHost): Runtime => ({
  name: "claude",
  can: { deltas: true, approvals: true, realRoles: false, thread: true },
  connect: (options) => new ClaudeConnection(host, options),
  check: async () => (await import("./check.ts")).checkClaude(host),
  transcripts: claudeTranscripts(host),
});
