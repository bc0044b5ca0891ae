import { statSync } from "node:fs";
import type { ConnectOptions } from "../../contract.ts";
import { objectOf } from "../../json.ts";
import type { LoopbackServer } from "../../mcp/loopback.ts";
import { Failed, gone } from "../failures.ts";
import type { Install } from "../install.ts";
import { joinInstructions } from "../instructions.ts";
import { PROFILE, toolServer } from "../overrides.ts";
import { Progress } from "../progress.ts";
import { resumePatiently, verifyThread } from "../resume.ts";
import type { Client } from "./client.ts";
import { hide, openingPermissions } from "./permissions.ts";

export interface Thread {
  id: string;
  path: string;
  model: string;
  /**
   * Its confinement, without the profile's name. Set between turns, it keeps the hidden paths and leaves a
   * thread that plain `codex resume` can open: that refuses one whose profile it does not know.
   */
  sandbox: unknown;
  /** Whether its rollout will tell how a script's command ended. Those from older versions do not. */
  recordsScripts: boolean;
  progress: Progress;
}

/** Starts or resumes the thread. A resume forgets its settings, so both are given all of them. */
export async function openThread(
  client: Client,
  { rollouts }: Install,
  options: ConnectOptions,
  tools: Promise<LoopbackServer> | null,
): Promise<Thread> {
  const { cwd, resume } = options;
  const [server, , { config }] = await Promise.all([
    tools,
    client.initialize(),
    client.request("config/read", { cwd }),
    resume && verifyThread(rollouts, resume),
  ]);
  const { permissions, overrides } = openingPermissions(options, objectOf(config));
  const settings = {
    model: options.model,
    permissions,
    approvalPolicy: options.approve && options.access !== "full" ? "on-request" : "never",
    approvalsReviewer: "user",
    developerInstructions: joinInstructions(objectOf(config).developer_instructions, options.instructions),
    // The token travels on Codex's input, and so is in no file, argument or environment.
    config: {
      ...overrides,
      ...(server &&
        toolServer(objectOf(config), {
          url: server.url,
          http_headers: { Authorization: `Bearer ${server.token}` },
        })),
    },
  };

  // Given a `cwd`, a start would mark the folder as trusted in the user's config.toml.
  const opened = resume
    ? await resumePatiently(
        () => client.request("thread/resume", { ...settings, threadId: resume.id, cwd, excludeTurns: true }),
        () => client.request("thread/unarchive", { threadId: resume.id }),
      )
    : await client.request("thread/start", settings);

  const thread = objectOf(opened.thread);
  const [id, path] = [String(thread.id), String(thread.path)];
  if (resume && id !== resume.id) throw gone("Codex answered with another one");
  if (options.access !== "full" && objectOf(opened.activePermissionProfile).id !== permissions) {
    const message = `Codex did not apply the permissions for ${options.access} access.`;
    throw new Failed({ kind: "unavailable", message, hint: "Check Codex's requirements.toml." });
  }
  if (options.access !== "full" && permissions !== PROFILE) await hide(client, id);
  const offset = statSync(path, { throwIfNoEntry: false })?.size;
  return {
    id,
    path,
    model: String(opened.model),
    sandbox: options.access === "full" ? null : opened.sandbox,
    recordsScripts: thread.historyMode === "paginated",
    progress: new Progress(rollouts, { id, path, offset }, true),
  };
}
