import { withoutMarked } from "../../../core/marks.ts";
import { isObject, type JsonObject, objectOf, objectsOf, stringOf } from "../../json.ts";

/** Muster's prompts carry this as their client id, and the calls that it seeds as the start of their ids. */
export const OWN_ID = "muster_";

/** What Codex itself says in the user's role. */
const CONTEXT_BLOCK = /^\s*(?:<(?:environment_context|user_instructions)>|# AGENTS\.md instructions)/;

/** A line of a rollout, in one shape whichever version of Codex wrote it. */
export interface RolloutRecord {
  kind: string;
  body: JsonObject;
}

export function recordOf(line: JsonObject): RolloutRecord {
  if (!isObject(line.payload)) return bareRecord(line);
  const { type, payload } = line;
  if (type !== "event_msg" && type !== "response_item") return { kind: String(type), body: payload };
  const body = payload.type === "item_completed" ? objectOf(payload.item) : payload;
  // The model's view of a message, or of mail between agents. What was said to or by the user is an event.
  const isMail = type === "response_item" && body.type === "agent_message";
  const isContext = body.kind === "environment_context" || body.kind === "user_instructions";
  return { kind: isMail || isContext ? "message" : String(body.type), body };
}

/** The first versions wrote a header and then the model's items, with no envelope and no events. */
function bareRecord(body: JsonObject): RolloutRecord {
  if (body.type === undefined) return { kind: body.id && body.timestamp ? "session_meta" : "", body };
  if (body.type !== "message") return { kind: String(body.type), body };
  if (body.role === "assistant") return { kind: "agent_message", body };
  const isPrompt = body.role === "user" && !CONTEXT_BLOCK.test(textOf(body.content));
  return { kind: isPrompt ? "user_message" : "message", body };
}

export const isPrompt = (kind: string): boolean => kind === "UserMessage" || kind === "user_message";

/** The text of a string, a content part or a list of parts. */
export function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  return objectsOf([content].flat())
    .flatMap(({ text, type }) => stringOf(text) ?? (/image/i.test(String(type)) ? "[image]" : []))
    .join("\n");
}

export const promptOf = (body: JsonObject): string => withoutMarked(textOf(body.message ?? body.content));

/** The thread that started a sub-agent, from its `session_meta`. */
export function parentOf(meta: JsonObject): string | null {
  const spawn = objectOf(objectOf(objectOf(meta.source).subagent).thread_spawn);
  return stringOf(meta.parent_thread_id) ?? stringOf(spawn.parent_thread_id) ?? null;
}
