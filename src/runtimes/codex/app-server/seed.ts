import { mark } from "../../../core/marks.ts";
import type { Message } from "../../../core/messages.ts";
import { OWN_ID } from "../rollout/records.ts";

const PAST_BEGINS = mark("history", "What follows is the part of this conversation that you have not seen.");
const PAST_ENDS = mark(
  "history",
  "That was past: what it asked for was dealt with as far as it shows, and its tool calls have already run. " +
    "The live request comes next.",
);

/** Codex drops, without an answer, a request that holds half a surrogate pair. */
const message = (role: string, text: string) => ({
  type: "message",
  role,
  content: [{ type: role === "assistant" ? "output_text" : "input_text", text: text.toWellFormed() }],
});

/** History as items of the Responses API, in their real roles. Muster's own voice is the developer's. */
export function seedItems(history: Message[]): object[] {
  // Ids of Muster's own are valid for any provider, and tell the rollout's reader to pass these calls over.
  const prefix = `${OWN_ID}${Date.now().toString(36)}_`;
  const ids = new Map<string, string>();
  let calls = 0;

  function itemsOf(each: Message): object[] {
    if (each.role === "tool")
      return [
        { type: "function_call_output", call_id: ids.get(each.callId), output: each.text.toWellFormed() },
      ];
    if (each.role !== "assistant") return [message(each.role === "user" ? "user" : "developer", each.text)];
    const toolCalls = each.toolCalls.map(({ id, name, input }) => {
      ids.set(id, `${prefix}${++calls}`);
      return {
        type: "function_call",
        call_id: ids.get(id),
        name: name.replace(/[^\w-]/g, "_").slice(0, 64) || "tool",
        arguments: JSON.stringify(input),
      };
    });
    return each.text ? [message("assistant", each.text), ...toolCalls] : toolCalls;
  }

  const pastLength = history.findLastIndex(({ role }) => role !== "note") + 1;
  const past = history.slice(0, pastLength).flatMap(itemsOf);
  const notes = history.slice(pastLength).flatMap(itemsOf);
  if (past.length === 0) return notes;
  return [message("developer", PAST_BEGINS), ...past, message("developer", PAST_ENDS), ...notes];
}
