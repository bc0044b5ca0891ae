import { randomUUID } from "node:crypto";
import type { Step, ToolResult } from "../../core/events.ts";
import { type JsonObject, objectOf, objectsOf, stringOf } from "../json.ts";

/** Claude Code keeps a prompt's id in the transcript, where this start ("must" in hex) shows it as Muster's. */
const OWN_ID = "6d757374-";

export const newPromptId = (): string => OWN_ID + randomUUID().slice(OWN_ID.length);

export const isOwnPromptId = (id: unknown): boolean => stringOf(id)?.startsWith(OWN_ID) ?? false;

/** Claude Code words its errors as assistant messages from this model. They are never replies. */
export const isSynthetic = (message: JsonObject): boolean => message.model === "<synthetic>";

/** Claude Code makes a message of whatever a broken stream had sent. Half a reply is no reply. */
export const wasCutOff = (line: JsonObject): boolean =>
  line.aborted === true || line.isAbortedMidStream === true;

/** A message's content, where a string stands for one block of text. */
export const blocksOf = (content: unknown): JsonObject[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : objectsOf(content);

/** A block that is not text, such as an image, leaves its type in its place. */
export const blockText = (block: JsonObject): string => stringOf(block.text) ?? `[${stringOf(block.type)}]`;

/** The replies and tool calls in an assistant message, live or in a transcript. */
export function assistantSteps(message: JsonObject): Step[] {
  if (isSynthetic(message)) return [];
  return blocksOf(message.content).flatMap(({ type, text, id, name, input }): Step[] => {
    if (type === "text" && typeof text === "string" && text.trim()) return [{ type: "reply", text }];
    if (type === "tool_use" && typeof id === "string" && typeof name === "string")
      return [{ type: "tool.call", id, name, input: objectOf(input) }];
    return [];
  });
}

/** The tool results in a user message, live or in a transcript. */
export function toolResults(message: JsonObject): ToolResult[] {
  return objectsOf(message.content).flatMap(({ type, tool_use_id: id, content, is_error }): ToolResult[] => {
    if (type !== "tool_result" || typeof id !== "string") return [];
    const output = blocksOf(content).map(blockText).join("\n");
    return [{ type: "tool.result", id, output, isError: is_error === true }];
  });
}
