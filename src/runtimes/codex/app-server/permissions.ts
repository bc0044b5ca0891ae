import type { ConnectOptions } from "../../contract.ts";
import { type JsonObject, objectOf } from "../../json.ts";
import { Failed, turnFailure } from "../failures.ts";
import { type Overrides, PROFILE } from "../overrides.ts";
import { projectDocs, projectRoot } from "../project.ts";
import type { Client } from "./client.ts";

const BUILT_IN = { "read-only": ":read-only", "workspace-write": ":workspace", full: ":danger-full-access" };

/**
 * The profile to open a thread with, and settings to go with it.
 *
 * Once anything is hidden, Codex starts a sandbox for each look at a file of its own, and its search for
 * AGENTS.md then outweighs a short turn. So an idle thread opens with nothing hidden, and is not made to
 * search for what is not there. A link could lead into a hidden folder, and takes the slow way.
 */
export function openingPermissions(
  { access, cwd }: ConnectOptions,
  config: JsonObject,
): { permissions: string; overrides: Overrides } {
  const docs = projectDocs(cwd, config);
  const hasLink = access !== "full" && docs.some((doc) => doc.isSymbolicLink());
  return {
    permissions: hasLink ? PROFILE : BUILT_IN[access],
    overrides: { ...projectRoot(cwd, config), ...(docs.length === 0 && { project_doc_max_bytes: 0 }) },
  };
}

/** Moves an idle thread to the profile that hides things, and waits for Codex to say that it holds. */
export async function hide(client: Client, threadId: string): Promise<void> {
  await client.request("thread/settings/update", { threadId, permissions: PROFILE });
  for (;;) {
    const { method, params } = await client.next();
    if (method === "error") throw new Failed(turnFailure(objectOf(params.error)));
    const { activePermissionProfile } = objectOf(params.threadSettings);
    if (params.threadId === threadId && objectOf(activePermissionProfile).id === PROFILE) return;
  }
}
