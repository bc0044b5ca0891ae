import { withoutMarked } from "../../core/marks.ts";
import { type JsonObject, objectOf } from "../json.ts";
import { blocksOf, blockText, isOwnPromptId } from "./messages.ts";

/** A `command` is a slash command, which is a prompt only if the model goes on to answer it. */
export type Spoken = { kind: "prompt" | "command"; text: string; own: boolean } | { kind: "interruption" };

/** What Claude Code or an editor puts before the user's words, or in their place. */
const INJECTED =
  /^(?:\s*<(system-reminder|ide_\w+|local-command-\w+|bash-(?:input|stdout|stderr)|task-notification|user-prompt-submit-hook)>[\s\S]*?<\/\1>)+\s*/;
const COMMAND = /^\s*<command-(?:name|message)>/;
const INTERRUPTION = /^\[Request interrupted by user[^\]]*\]$/;

/** What the user said in a transcript's line. Most lines in the user's role hold nothing of the kind. */
export function spokenIn(line: JsonObject): Spoken | null {
  const queued = objectOf(line.attachment);
  const isQueued = queued.type === "queued_command" && (queued.commandMode ?? "prompt") === "prompt";
  if (line.type !== "user" && !isQueued) return null;
  if (line.isMeta || queued.isMeta || line.isCompactSummary) return null;

  const blocks = blocksOf(isQueued ? queued.prompt : objectOf(line.message).content);
  if (blocks.some(({ type }) => type === "tool_result")) return null;
  const parts = blocks.map(blockText);
  if (isOwnPromptId(line.uuid)) return { kind: "prompt", text: withoutMarked(parts.join("\n")), own: true };

  const text = parts
    .map((part) => withoutMarked(part).replace(INJECTED, ""))
    .filter((part) => part.trim())
    .join("\n");
  if (!text) return null;
  if (INTERRUPTION.test(text)) return { kind: "interruption" };
  if (!COMMAND.test(text)) return { kind: "prompt", text, own: false };
  const [name, args] = ["name", "args"].map(
    (tag) => new RegExp(`<command-${tag}>([^]*?)</command-`).exec(text)?.[1],
  );
  return { kind: "command", text: `${name ?? ""} ${args ?? ""}`.trim(), own: false };
}
