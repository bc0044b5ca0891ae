import * as z from "zod/mini";
import { MusterError } from "../core/errors.ts";
import { validate } from "../core/validate.ts";

/** One memory in a file, with the number of the line that it starts on. */
export interface Entry {
  line: number;
  text: string;
  createdAt?: number;
  scopes?: string[];
  pinned?: boolean;
}

const ISO_DATE = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?$/;
const LAST_MS = Date.UTC(9999, 0);
/** As milliseconds this is 1973, and as seconds it is past the year 5000. */
const SECONDS_BELOW = 1e11;

function timeOf(value: string | number): number {
  if (typeof value === "number") return Math.round(value < SECONDS_BELOW ? value * 1000 : value);
  // `Date` takes February 30 for a day in March.
  const day = value.slice(0, 10);
  return ISO_DATE.test(value) && new Date(day).toJSON()?.startsWith(day) ? Date.parse(value) : Number.NaN;
}

const time = z.pipe(
  z
    .union([z.string(), z.number()])
    .check(
      z.refine((value) => Math.abs(timeOf(value)) < LAST_MS, "expected a date such as 2025-03-31T14:00:00Z"),
    ),
  z.transform(timeOf),
);

const record = z.object({
  text: z.string(),
  createdAt: z.nullish(time),
  scopes: z.optional(z.array(z.string())),
  pinned: z.optional(z.boolean()),
});

const ITEM = /^\s*(?:[-*+•]|\d{1,9}[.)])(?:\s+|$)(?:\[[ xX]\]\s+)?/;
const FURNITURE =
  /^(?:#{1,6}(?:\s.*)?|-\s*-\s*-[-\s]*|\*\s*\*\s*\*[*\s]*|_\s*_\s*_[_\s]*|=\s*=\s*=[=\s]*|<!--.*-->)$/;
const FENCE = /^\s*(?:```|~~~)/;

export const atLine = (source: string, line: number): string => `${source}, line ${line}`;

const badLine = (source: string, line: number, fault: string, hint: string) =>
  new MusterError("invalid", `${atLine(source, line)}: ${fault}`, `${hint} Nothing was imported.`);

/** Reads JSON Lines or a Markdown list, whichever starts first. What stands above that is a title. */
export function parseMemories(content: string, source: string): { entries: Entry[]; titleLines: number[] } {
  const lines = content.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
  const isJson = (line: string) => /^\s*(?:\[\s*)?\{|"text"|"\}\s*$/.test(line);
  const start = lines.findIndex((line) => !FURNITURE.test(line.trim()) && (ITEM.test(line) || isJson(line)));
  const titleLines = lines
    .slice(0, start === -1 ? undefined : start)
    .flatMap((line, index) => (line.trim() === "" || FURNITURE.test(line.trim()) ? [] : index + 1));
  const first = lines[start];
  if (first !== undefined)
    return { entries: (ITEM.test(first) ? listEntries : jsonEntries)(lines, start, source), titleLines };
  const [stray] = titleLines;
  if (stray === undefined) return { entries: [], titleLines };
  throw badLine(
    source,
    stray,
    "neither a list item nor JSON.",
    'Write each memory as `- text` or {"text": "…"}.',
  );
}

function jsonEntries(lines: string[], start: number, source: string): Entry[] {
  return lines.flatMap((text, index) => {
    if (index < start || text.trim() === "") return [];
    const line = index + 1;
    const { createdAt, ...fields } = validate(record, jsonIn(text, source, line), atLine(source, line));
    return { ...fields, line, createdAt: createdAt ?? undefined };
  });
}

function jsonIn(text: string, source: string, line: number): unknown {
  try {
    return JSON.parse(text.trim());
  } catch {
    throw badLine(source, line, "not valid JSON.", 'Each line holds one object, such as {"text": "…"}.');
  }
}

/** Each item is a memory, nested or not. As in Markdown, it goes on over wrapped and indented lines. */
function listEntries(lines: string[], start: number, source: string): Entry[] {
  const entries: Entry[] = [];
  let open: Entry | undefined;
  let indent = /^/;
  let fenced = false;
  for (const [index, text] of lines.entries()) {
    if (index < start) continue;
    const marker = fenced ? undefined : ITEM.exec(text)?.[0];
    const continues = fenced || /^\s|^$/.test(text) || lines[index - 1]?.trim() !== "";
    if (!fenced && FURNITURE.test(text.trim())) open = undefined;
    else if (marker !== undefined) {
      open = { line: index + 1, text: text.slice(marker.length) };
      indent = new RegExp(`^\\s{0,${marker.length}}`);
      entries.push(open);
    } else if (open && continues) {
      open.text += `\n${text.replace(indent, "")}`;
      if (FENCE.test(text)) fenced = !fenced;
    } else if (text.trim() !== "")
      throw badLine(
        source,
        index + 1,
        "not a list item.",
        "Start it with `- `, or make it a heading with `# `.",
      );
  }
  return entries.filter(({ text }) => text.trim() !== "");
}
