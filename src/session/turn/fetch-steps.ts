import * as z from "zod/mini";
import { FETCH_TOOL } from "../../context/types.ts";
import { MusterError } from "../../core/errors.ts";
import type { Recorded } from "../../core/events.ts";
import { plural } from "../../core/format.ts";
import { OWN_TOOL_PREFIX } from "../../core/tools.ts";
import { validate } from "../../core/validate.ts";
import type { Db } from "../../store/store.ts";
import { eventPages } from "../read.ts";
import { HISTORY_TYPES } from "./history.ts";

const PAGE_CHARACTERS = 12_000;
const DEFAULT_SPAN = 10;
const PAGE_MATCHES = 10;
const AROUND_MATCH = 200;

// Models that must fill in every field send null for one that they do not mean.
const count = z.nullish(z.int().check(z.nonnegative()));
const request = z.object({
  from: count,
  to: count,
  offset: count,
  query: z.nullish(z.string().check(z.maxLength(2000))),
});

interface StepText {
  seq: number;
  title: string;
  text: string;
}

export async function fetchSteps(db: Db, sessionId: number, input: unknown): Promise<string> {
  const { from, to, offset, query } = validate(request, input, FETCH_TOOL);
  if (from && to && to < from) throw new MusterError("invalid", `"to" (${to}) is before "from" (${from}).`);
  const first = from || 1;
  if (query) return search(stepsIn(db, sessionId, first, to || undefined), query, first);
  if (!from && !to && from !== 0) throw new MusterError("invalid", 'Give "from" and "to", or a "query".');
  const last = to || first + DEFAULT_SPAN;
  return page(stepsIn(db, sessionId, first, last), offset ?? 0, last);
}

async function page(steps: AsyncIterable<StepText>, offset: number, to: number): Promise<string> {
  const parts: string[] = [];
  let range: [number, number] | undefined;
  let left = PAGE_CHARACTERS;
  for await (const { seq, title, text } of steps) {
    const start = range ? 0 : offset;
    range = [range?.[0] ?? seq, seq];
    const end = wholeCharacters(text, start + Math.max(0, left));
    parts.push(`[${seq}] ${title}\n${text.slice(start, end)}`);
    left -= Math.max(0, text.length - start) + title.length + 10;
    if (end >= text.length) continue;
    parts.push(`Next page: ${JSON.stringify({ from: seq, to, offset: end })}`);
    break;
  }
  return range ? [`Steps ${range.join("–")}`, ...parts].join("\n") : "There are no steps in that range.";
}

/** `index`, or the one after it if that would split a surrogate pair. */
const wholeCharacters = (text: string, index: number) =>
  (text.codePointAt(index - 1) ?? 0) > 0xffff ? index + 1 : index;

/** The newest matches, each with the text around it and the offset at which to read on. */
async function search(steps: AsyncIterable<StepText>, query: string, from: number): Promise<string> {
  const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "iu");
  const found: { seq: number; shown: string }[] = [];
  let matches = 0;
  for await (const { seq, title, text } of steps) {
    const at = title.endsWith(OWN_TOOL_PREFIX + FETCH_TOOL) ? -1 : text.search(pattern);
    if (at < 0) continue;
    matches += 1;
    const start = Math.max(0, at - AROUND_MATCH);
    const around = text.slice(start, at + query.length + AROUND_MATCH).toWellFormed();
    found.unshift({ seq, shown: `[${seq}] ${title}, from offset ${start} of ${text.length}\n${around}` });
    found.splice(PAGE_MATCHES);
  }
  const oldest = found.at(-1);
  if (!oldest) return "No step contains that text.";
  const more =
    matches > found.length ? [`Next page: ${JSON.stringify({ query, from, to: oldest.seq - 1 })}`] : [];
  const heading = `Found in ${plural(matches, "step")}, newest first: ${found.map(({ seq }) => seq).join(", ")}`;
  return [heading, ...found.map(({ shown }) => shown), ...more].join("\n");
}

async function* stepsIn(db: Db, sessionId: number, from: number, to?: number): AsyncGenerator<StepText> {
  for await (const events of eventPages(db, sessionId, { from, to, types: HISTORY_TYPES })) {
    for (const event of events) {
      const [title, text] = describe(event);
      if (text !== undefined) yield { seq: event.seq, title, text };
    }
  }
}

function describe(event: Recorded): [title: string, text?: string] {
  switch (event.type) {
    case "prompt":
      return ["user", event.text];
    case "reply":
      return ["assistant", event.text];
    case "note":
      return ["note", event.text];
    case "tool.call": {
      const field = ([key, value]: [string, unknown]) =>
        `${key}: ${typeof value === "string" ? value : JSON.stringify(value)}`;
      return [`call of ${event.name}`, Object.entries(event.input).map(field).join("\n")];
    }
    case "tool.result":
      return [event.isError ? "error" : "result", event.output];
    default:
      return [event.type];
  }
}
