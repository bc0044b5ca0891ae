import type { SessionEvent } from "../core/events.ts";
import { OWN_TOOL_PREFIX, REMEMBER_TOOL } from "../core/tools.ts";

type Redact = (text: string) => string;

/** Gives each of a session's events, in order, the form in which it may be stored. Asked again, it agrees. */
export function storedForms(redact: Redact): (event: SessionEvent) => SessionEvent {
  const ownCalls = new Set<string>();
  return (event) => {
    switch (event.type) {
      case "prompt":
      case "reply":
      case "note":
      case "notice":
        return { ...event, text: redact(event.text) };
      case "tool.call":
        if (event.name.startsWith(OWN_TOOL_PREFIX)) ownCalls.add(event.id);
        else ownCalls.delete(event.id);
        if (event.name === OWN_TOOL_PREFIX + REMEMBER_TOOL)
          return { ...event, input: { text: "(in memory)" } };
        return { ...event, input: redactFields(event.input, redact) };
      case "tool.result": {
        const output = ownCalls.has(event.id) ? event.output.replace(/\n.*/s, "") : event.output;
        return { ...event, output: redact(output) };
      }
      case "thread":
        return event.reason ? { ...event, reason: redact(event.reason) } : event;
      case "turn.ended":
        return event.error
          ? { ...event, error: { ...event.error, message: redact(event.error.message) } }
          : event;
      default:
        return event;
    }
  };
}

function redactFields(fields: object, redact: Redact): Record<string, unknown> {
  const clean = (value: unknown): unknown => {
    if (typeof value === "string") return redact(value);
    if (Array.isArray(value)) return value.map(clean);
    return typeof value === "object" && value !== null ? redactFields(value, redact) : value;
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
