import type { SessionEvent } from "../core/events.ts";
import { DEEPEST_JSON, TOO_DEEP } from "../core/parse-json.ts";
import { OWN_TOOL_PREFIX, REMEMBER_TOOL } from "../core/tools.ts";
import { asKey } from "../ledger/bookable.ts";

type Redact = (text: string) => string;

/** In characters. Even with each one escaped, an event stays within the longest line that an import takes. */
const LONGEST_TEXT = 8_000_000;
/** Less than `parseJson` reads, which must leave room for the line of an export around it. */
const DEEPEST_INPUT = DEEPEST_JSON / 2;

/** Both ends of a text that is too long to keep. Cut before it is redacted, it could hold half a key. */
function clipped(text: string): string {
  if (text.length <= LONGEST_TEXT) return text;
  const end = LONGEST_TEXT / 2 - 100;
  const note = `[${text.length - 2 * end} characters were left out here: the text is too long to store.]`;
  return `${text.slice(0, end)}\n${note}\n${text.slice(-end)}`.toWellFormed();
}

/** Gives each of a session's events, in order, the form in which it may be stored. Asked again, it agrees. */
export function storedForms(redact: Redact): (event: SessionEvent) => SessionEvent {
  const ownCalls = new Set<string>();
  return (event) => {
    switch (event.type) {
      case "prompt":
      case "reply":
      case "note":
      case "notice":
        return { ...event, text: clipped(redact(event.text)) };
      case "tool.call":
        if (event.name.startsWith(OWN_TOOL_PREFIX)) ownCalls.add(event.id);
        else ownCalls.delete(event.id);
        if (event.name === OWN_TOOL_PREFIX + REMEMBER_TOOL)
          return { ...event, input: { text: "(in memory)" } };
        return { ...event, input: storedInput(event.input, redact) };
      case "tool.result": {
        const output = ownCalls.has(event.id) ? event.output.replace(/\n.*/s, "") : event.output;
        return { ...event, output: clipped(redact(output)) };
      }
      case "thread":
        return event.reason ? { ...event, reason: redact(event.reason) } : event;
      case "turn.ended": {
        const { model, error } = event;
        const ended = { ...event, model: model && asKey(model) };
        return error ? { ...ended, error: { ...error, message: redact(error.message) } } : ended;
      }
      default:
        return event;
    }
  };
}

function storedInput(input: object, redact: Redact): Record<string, unknown> {
  const fields = redactFields(input, redact, 1);
  const json = JSON.stringify(fields);
  // A clipped input at most doubles when it is escaped again, and so is never clipped twice.
  return json.length > 2 * LONGEST_TEXT + 100 ? { json: clipped(json) } : fields;
}

function redactFields(fields: object, redact: Redact, depth: number): Record<string, unknown> {
  const clean = (value: unknown, level = depth): unknown => {
    if (typeof value === "string") return redact(value);
    if (typeof value !== "object" || value === null) return value;
    if (level === DEEPEST_INPUT) return TOO_DEEP;
    return Array.isArray(value)
      ? value.map((item) => clean(item, level + 1))
      : redactFields(value, redact, level + 1);
  };
  // A field's name can be all that marks its value as a secret.
  const cleanField = (name: string, value: unknown) => {
    if (typeof value !== "string") return clean(value);
    const label = `${redact(name)}=`;
    const labelled = redact(label + value);
    return labelled.startsWith(label) ? labelled.slice(label.length) : redact(value);
  };
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [redact(name), cleanField(name, value)]),
  );
}
