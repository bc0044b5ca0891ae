import { stripVTControlCharacters } from "node:util";
import { stringsIn } from "../../context/inputs.ts";
import type { Recorded, SessionEvent } from "../../core/events.ts";
import { OWN_TOOL_PREFIX } from "../../core/tools.ts";
import type { SearchHit } from "../../memory/types.ts";
import type { Passage } from "../../store/text/terms.ts";
import { keyOf } from "../../store/text/text-index.ts";

/** What search finds in an event, if anything. A search by the agent would otherwise find itself. */
export function searchable(event: SessionEvent): { kind: SearchHit["kind"]; text: string } | undefined {
  if (event.type === "prompt" || event.type === "reply") return { kind: event.type, text: event.text };
  // A colour code ends in a letter, which would join the word after it.
  if (event.type === "tool.result") return { kind: "output", text: stripVTControlCharacters(event.output) };
  if (event.type !== "tool.call" || event.name.startsWith(OWN_TOOL_PREFIX)) return undefined;
  return { kind: "command", text: stringsIn(event.input).join("\n") };
}

/** `events` must be in their stored form, so that no secret reaches the index. */
export const passagesOf = (sessionId: number, events: Recorded[]): Passage[] =>
  events.flatMap((event) => {
    const text = searchable(event)?.text;
    return text ? { key: keyOf(sessionId, event.seq), text } : [];
  });
