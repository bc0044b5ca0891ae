import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../core/errors.ts";
import type { Access, Notice } from "../../core/events.ts";
import { guardRead } from "../access/guard.ts";
import type { Policy } from "../access/policy.ts";
import { readText } from "./tools/files.ts";

const FILES = ["AGENTS.md", "CLAUDE.md"];
const MAX_CHARACTERS = 64_000;

const ROLE = `You are a coding agent, working in the user's project through tools.
Read code before you change it, keep to what was asked, and check your work where you can.
The history may come from other agents with other tools: call only those offered to you now.
If a step is denied, say so, and do not look for a way around it. End with a short answer.`;

const LIMITS: Record<Access, string> = {
  "read-only": "You may read but not write, and commands have no network.",
  "workspace-write": "You may write only there and in the temp directory, and commands have no network.",
  full: "Nothing confines you, so take care.",
};

/** Returns the system prompt: the agent's role, Muster's `standing` instructions, then the project's own. */
export function* instructionsFor(policy: Policy, standing: string): Generator<Notice, string> {
  const paths = policy.folders.toReversed().flatMap((folder) => FILES.map((name) => join(folder, name)));
  // One of the two is often a link to the other, or a copy.
  const pathsByText = new Map<string, string>();
  for (const path of paths.filter(existsSync)) {
    try {
      const verdict = guardRead(policy, path);
      const text = verdict.allowed ? readText(verdict.path).trim() : "";
      if (text.length > MAX_CHARACTERS)
        yield { type: "notice", text: `Only the first ${MAX_CHARACTERS} characters of ${path} are used.` };
      if (text && !pathsByText.has(text)) pathsByText.set(text, path);
    } catch (error) {
      yield { type: "notice", text: `The instructions in ${path} are left out. ${messageOf(error)}` };
    }
  }
  return [
    ROLE,
    `The working directory is ${policy.cwd}, on ${process.platform}. ${LIMITS[policy.access]}`,
    standing,
    ...[...pathsByText].map(
      ([text, path]) => `Instructions from ${path}:\n\n${text.slice(0, MAX_CHARACTERS)}`,
    ),
  ]
    .filter(Boolean)
    .join("\n\n");
}
