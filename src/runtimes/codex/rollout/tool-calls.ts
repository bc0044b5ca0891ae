import type { ToolCall } from "../../../core/events.ts";
import { OWN_TOOL_PREFIX } from "../../../core/tools.ts";
import { isObject, type JsonObject, objectOf, parseObject, shown, stringOf } from "../../json.ts";
import { SPARE_SERVER } from "../overrides.ts";

const call = (id: unknown, name: string, input: JsonObject): ToolCall => ({
  type: "tool.call",
  id: shown(id),
  name,
  input,
});

/** A call as the model made it. Free text, such as a patch, becomes `{ input }`. */
export function modelCall(item: JsonObject): ToolCall {
  const name = stringOf(item.name) ?? "shell";
  const given = item.arguments ?? item.input ?? item.action ?? {};
  const input = isObject(given) ? given : (parseObject(shown(given)) ?? { input: given });
  const server = /^mcp__(.+?)(?:__)?$/.exec(stringOf(item.namespace) ?? "")?.[1];
  return call(item.call_id ?? item.id, server ? mcpName(server, name) : name, input);
}

const mcpName = (server: unknown, tool: unknown) =>
  server === SPARE_SERVER ? `${OWN_TOOL_PREFIX}${tool}` : `mcp__${server}__${tool}`;

export function searchCall(item: JsonObject, fallbackId: string): ToolCall {
  const { query, url } = objectOf(item.action);
  return call(item.id ?? fallbackId, "web_search", { query: item.query ?? query ?? url ?? "" });
}

/** `words` is the shell and its arguments, of which the last is the command as the model wrote it. */
export const commandCall = (id: unknown, words: unknown): ToolCall =>
  call(id, "exec_command", { cmd: [words].flat().at(-1) });

/** A call that a script made, in the form that it has when the model makes it directly. */
export function scriptedCall(item: JsonObject): ToolCall {
  if (item.type === "CommandExecution") return commandCall(item.id, item.command);
  if (item.type === "FileChange") return call(item.id, "apply_patch", { input: patchOf(item.changes) });
  return call(item.id, mcpName(item.server, item.tool), objectOf(item.arguments));
}

function patchOf(changes: unknown): string {
  const files = Object.entries(objectOf(changes)).map(([path, change]) => {
    const { type, content, unified_diff, move_path } = objectOf(change);
    if (type === "delete") return `*** Delete File: ${path}\n`;
    if (type === "add") return `*** Add File: ${path}\n${textLines(content).replace(/.*\n/g, "+$&")}`;
    const move = move_path ? `*** Move to: ${move_path}\n` : "";
    return `*** Update File: ${path}\n${move}${textLines(unified_diff).replace(/^@@ .*/gm, "@@")}`;
  });
  return `*** Begin Patch\n${files.join("")}*** End Patch\n`;
}

const textLines = (text: unknown) => (stringOf(text) ?? "").replace(/[^\n]$/, "$&\n");
