import { once } from "node:events";
import { resolve } from "node:path";
import type { ApprovalRequest, Approver } from "../../core/events.ts";
import { isWithin, realPath } from "../../core/paths.ts";
import { type Policy, protectedPaths } from "./policy.ts";

/** Use the returned `path`, which has no links left in it, and not the one that was asked about. */
export type Verdict = { allowed: true; path: string } | { allowed: false; reason: string };

/** Whether the real `path` is out of the agent's sight. `/proc` would show Muster's environment and files. */
const isHidden = ({ access, hidden }: Policy, path: string): boolean =>
  access !== "full" && [...hidden, "/proc"].some((folder) => isWithin(path, folder));

export function guardRead(policy: Policy, requested: string): Verdict {
  const path = realPath(resolve(policy.cwd, requested));
  if (!isHidden(policy, path)) return { allowed: true, path };
  return { allowed: false, reason: `Denied: ${requested} is hidden from agents without full access.` };
}

/** A write beyond the access level needs approval. One to a hidden path is never put to the user. */
export async function guardWrite(policy: Policy, requested: string, tool: string): Promise<Verdict> {
  const verdict = guardRead(policy, requested);
  if (!verdict.allowed) return verdict;
  const reason = objection(policy, verdict.path);
  const denial = reason && (await seekApproval(policy, { tool, action: verdict.path, reason }));
  return denial ? { allowed: false, reason: denial } : verdict;
}

/** Resolves to `null` when the user consents, and otherwise to what the agent should be told. */
export async function seekApproval(
  { approve }: Policy,
  request: Required<ApprovalRequest>,
): Promise<string | null> {
  if (await approve?.(request)) return null;
  return `Denied: ${request.reason} ${approve ? "The user did not approve." : "No one is here to approve."}`;
}

/** An interruption answers no, so that a turn never waits on a question that has been abandoned. */
export async function askUntil(
  signal: AbortSignal,
  approve: Approver,
  request: ApprovalRequest,
): Promise<boolean> {
  return !signal.aborted && Promise.race([approve(request), once(signal, "abort").then(() => false)]);
}

function objection(policy: Policy, path: string): string | null {
  const { access, writable } = policy;
  if (access === "full") return null;
  if (access === "read-only") return "This session's access is read-only.";
  if (!writable.some((folder) => isWithin(path, folder))) return `${path} is outside the workspace.`;
  // Some file systems ignore case, and would take .GIT for .git.
  const folded = path.toLowerCase();
  const isProtected =
    folded.split("/").includes(".git") ||
    protectedPaths(policy).some((kept) => isWithin(folded, realPath(kept).toLowerCase()));
  return isProtected ? `${path} is protected, as other programs run what it holds.` : null;
}
