import type {
  LanguageModelV4Message,
  LanguageModelV4Prompt,
  LanguageModelV4ReasoningPart,
  SharedV4ProviderOptions,
} from "@ai-sdk/provider";
import { mark } from "../../core/marks.ts";
import type { AssistantMessage, Message } from "../../core/messages.ts";

/** What a provider sent with a call and wants back with it, which the record does not hold. */
export interface Sealed {
  reasoning: LanguageModelV4ReasoningPart[];
  providerOptions: SharedV4ProviderOptions | undefined;
}

const VALID_ID = /^[\w-]{1,40}$/;
const BREAKPOINT = { anthropic: { cacheControl: { type: "ephemeral" } } };

/** Turns a conversation that any runtime may have written into one that every API accepts. */
export function promptOf(
  system: string,
  conversation: Message[],
  sealed: ReadonlyMap<string, Sealed>,
): LanguageModelV4Prompt {
  const messages: LanguageModelV4Message[] = [];
  const ids = new Set<string>();
  let unanswered: { callId: string; toolCallId: string; toolName: string }[] = [];

  const callPart = ({ id, name, input }: AssistantMessage["toolCalls"][number]) => {
    // A new id depends only on what came before it, so the cached prefix stays the same.
    let toolCallId = id;
    for (let n = ids.size; !VALID_ID.test(toolCallId) || ids.has(toolCallId); n++) toolCallId = `call_${n}`;
    ids.add(toolCallId);
    const toolName = name.replace(/[^\w-]/g, "_").slice(0, 64) || "tool";
    unanswered.push({ callId: id, toolCallId, toolName });
    const { providerOptions } = sealed.get(id) ?? {};
    return { type: "tool-call" as const, toolCallId, toolName, input: wellFormed(input), providerOptions };
  };

  for (const message of conversation) {
    const text = message.text.toWellFormed();
    const said = text.trim() ? [{ type: "text" as const, text }] : [];
    const previous = messages.at(-1);
    if (message.role === "tool") {
      const call = unanswered.find(({ callId }) => callId === message.callId);
      if (!call) continue;
      unanswered = unanswered.filter((other) => other !== call);
      const { toolCallId, toolName } = call;
      const output = {
        type: message.isError ? "error-text" : "text",
        value: text || "[No output.]",
      } as const;
      messages.push({ role: "tool", content: [{ type: "tool-result", toolCallId, toolName, output }] });
    } else if (message.role === "assistant") {
      const reasoning = message.toolCalls.flatMap(({ id }) => sealed.get(id)?.reasoning ?? []);
      const content = [...reasoning, ...said, ...message.toolCalls.map(callPart)];
      if (content.length > 0) messages.push({ role: "assistant", content });
    } else if (previous?.role === "user") {
      // Many local models' templates refuse two user messages in a row.
      previous.content.push(...said);
    } else if (said.length > 0) messages.push({ role: "user", content: said });
  }

  if (messages[0]?.role !== "user")
    messages.unshift({
      role: "user",
      content: [{ type: "text", text: mark("note", "The session begins.") }],
    });
  return withBreakpoints([{ role: "system", content: system.toWellFormed() }, ...messages]);
}

/** Half a surrogate pair makes a provider refuse the whole request. */
const wellFormed = (input: object): unknown =>
  JSON.parse(JSON.stringify(input, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)));

/**
 * Anthropic caches only up to a mark, and looks for a hit only a little before one. So besides the end,
 * mark the instructions and the places where earlier requests ended: the last one, and the last prompt.
 */
function withBreakpoints(messages: LanguageModelV4Message[]): LanguageModelV4Message[] {
  const answered = messages.slice(0, messages.findLastIndex(({ role }) => role === "assistant") + 1);
  const marked = [
    messages[0],
    answered.findLast(({ role }) => role === "user"),
    answered.findLast(({ role }) => role !== "assistant"),
    messages.at(-1),
  ];
  return messages.map((message) =>
    marked.includes(message) ? { ...message, providerOptions: BREAKPOINT } : message,
  );
}
