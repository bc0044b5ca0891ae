import type { ToolCall } from "./events.ts";

interface Said {
  text: string;
}

export interface AssistantMessage extends Said {
  role: "assistant";
  toolCalls: Omit<ToolCall, "type">[];
}

export interface ToolMessage extends Said {
  role: "tool";
  callId: string;
  isError: boolean;
}

/**
 * A conversation as a model reads it. An assistant message is followed at once by one tool message for
 * each of its calls. A `note` is Muster's own voice, already marked with `mark`: a fold, a recall, an undo.
 */
export type Message = (Said & { role: "system" | "user" | "note" }) | AssistantMessage | ToolMessage;
