import { join } from "node:path";
import type { ApprovalRequest } from "../../core/events.ts";
import { realPath } from "../../core/paths.ts";
import { repositoryAround } from "../../core/repository.ts";
import type { Policy } from "../access/policy.ts";
import { isOnPath } from "../checks.ts";
import type { RuntimeHost } from "../contract.ts";
import { type JsonObject, objectOf, stringOf } from "../json.ts";

export const NO_SANDBOX =
  "Claude Code has no sandbox here, so each command needs approval, and is denied when no one can answer.";
export const INSTALL_SANDBOX =
  "Install bubblewrap and socat (`apt install bubblewrap socat`), and allow user namespaces.";

/** What other agents run from a project. Claude Code guards its own files, git's and the editors'. */
const OTHERS_SETUP = [".codex", ".pi"];

export const hasSandbox = ({ env }: RuntimeHost): boolean =>
  process.platform === "darwin" || (isOnPath("bwrap", env) && isOnPath("socat", env));

/** A rule's path is a `.gitignore` pattern in parentheses, and is absolute when it starts with two slashes. */
const pathRule = (tool: string, path: string) =>
  `${tool}(/${path.replace(/[\\*?[\]]/g, "\\$&").replace(/[\\()]/g, "\\$&")})`;

/**
 * The settings that hold Claude Code to an access level. Whatever they do not allow comes to Muster as a
 * question, so `full` needs no bypass mode, which root may not use. Every grant is in here and none in a flag:
 * should Claude Code reject the settings, it is left with less access, never more.
 */
export function accessSettings(
  { access, cwd, writable, hidden, withheld }: Policy,
  sandboxed: boolean,
  deny: string[],
): JsonObject {
  const allow = ["Read", "Grep", "Glob", "mcp__muster"];
  if (access === "full") return { permissions: { allow, deny } };

  const writes = access === "workspace-write";
  const othersSetup = OTHERS_SETUP.map((name) => join(cwd, name));
  return {
    permissions: {
      allow: sandboxed ? [...allow, "Bash"] : allow,
      // Without this, commands that Claude Code deems harmless would run unconfined and unasked.
      ask: [...(sandboxed ? [] : ["Bash"]), ...othersSetup.map((path) => pathRule("Edit", path))],
      deny: [
        ...deny,
        // A sub-agent's own worktree is made outside the sandbox, and making it runs the repository's hooks.
        "Agent(isolation:*)",
        // `/proc` would show the file tools Muster's environment. Commands get one of their own.
        pathRule("Read", "/proc"),
        ...hidden.flatMap((path) => [pathRule("Read", path), pathRule("Edit", path)]),
      ],
      ...(writes && { defaultMode: "acceptEdits", additionalDirectories: writable }),
    },
    sandbox: {
      enabled: sandboxed,
      failIfUnavailable: sandboxed,
      // A command that asks to leave the sandbox needs approval, in spite of the rule that allows Bash.
      allowUnsandboxedCommands: true,
      filesystem: {
        denyRead: hidden,
        denyWrite: writes ? [...othersSetup, join(cwd, ".git", "config")] : [cwd, ...gitFolders(cwd)],
      },
      credentials: { envVars: withheld.map((name) => ({ name, mode: "deny" })) },
    },
  };
}

/** The sandbox lets commands write to the repository's data, also where that lies outside the directory. */
function gitFolders(cwd: string): string[] {
  const repository = repositoryAround(cwd);
  return repository ? [realPath(repository.commonDir)] : [];
}

/** Claude Code asks about a command that names a path out of bounds, though the sandbox would stop just that. */
export const sandboxWillDecide = ({ tool_name, input, decision_reason_type: why }: JsonObject): boolean =>
  tool_name === "Bash" &&
  (why === "safetyCheck" || why === "subcommandResults") &&
  !objectOf(input).dangerouslyDisableSandbox;

/** A `can_use_tool` request, as a question for a person. */
export function approvalRequest(request: JsonObject): ApprovalRequest {
  const input = objectOf(request.input);
  const subject = input.command ?? input.file_path ?? input.notebook_path ?? input.url ?? input.host;
  const reason = input.dangerouslyDisableSandbox
    ? "It would run outside the sandbox."
    : stringOf(request.decision_reason);
  return {
    tool: stringOf(request.display_name) ?? stringOf(request.tool_name) ?? "tool",
    action: stringOf(subject) ?? JSON.stringify(input),
    ...(reason && { reason }),
  };
}
