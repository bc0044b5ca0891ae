import type { Runtime, RuntimeHost } from "../contract.ts";
import { AppServerConnection } from "./app-server/connection.ts";
import { ExecConnection } from "./exec/connection.ts";
import { installOf } from "./install.ts";
import { codexTranscripts } from "./transcripts.ts";

export function codexRuntime(host: RuntimeHost): Runtime {
  const install = installOf(host);
  const live = install.transport === "app-server";
  return {
    name: "codex",
    can: { deltas: live, approvals: live, realRoles: live, thread: true },
    connect: (options) => new (live ? AppServerConnection : ExecConnection)(install, options),
    check: async () => (await import("./check.ts")).checkCodex(install),
    transcripts: codexTranscripts(install),
  };
}
