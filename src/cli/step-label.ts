import type { ToolCall } from "../index.ts";

/** Each runtime has its own name for the same step. */
const LABELS = new Map([
  ["exec_command", "run"],
  ["shell", "run"],
  ["shell_command", "run"],
  ["bash", "run"],
  ["Bash", "run"],
  ["write_stdin", "type"],
  ["apply_patch", "edit"],
  ["Edit", "edit"],
  ["Read", "read"],
  ["Write", "write"],
]);

const TELLING_INPUTS = ["cmd", "command", "file_path", "path", "pattern", "query", "chars"];
const PATCHED_FILE = /(?<=^\*\*\* (?:Add|Update|Delete) File: ).+/gm;

export const labelOf = (tool: string): string => LABELS.get(tool) ?? tool.replace(/^mcp__(?:muster__)?/, "");

/** A tool call in a few words: what it does, and the input that says most about it. */
export function describeCall({ name, input }: ToolCall): string {
  const candidates = [...TELLING_INPUTS.map((key) => input[key]), ...Object.values(input)];
  const subject = candidates.find((value) => typeof value === "string") ?? "";
  const files = name === "apply_patch" ? subject.match(PATCHED_FILE) : null;
  return `${labelOf(name)} ${files?.join(", ") ?? subject}`;
}
