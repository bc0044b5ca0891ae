import { isDeepStrictEqual } from "node:util";
import { MusterError } from "../../core/errors.ts";
import { splitLines } from "../../core/lines.ts";
import { validate } from "../../core/validate.ts";
import { type JsonObject, parseObject } from "../../runtimes/json.ts";
import type { Link } from "../chain.ts";
import { eventOf } from "../read.ts";
import { RecordCheck } from "../verify/record-check.ts";
import { closingFor, FORMAT, VERSION } from "./format.ts";
import { eventLine, type Header, headerLine, PAYLOADS } from "./schema.ts";

const MIB = 2 ** 20;
const MAX_LINE_BYTES = 64 * MIB;
const MAX_FILE_BYTES = 4096 * MIB;
const PAGE_BYTES = 2 * MIB;

type File = AsyncIterable<Uint8Array | string>;

interface Line {
  /** `null` for a line that is no JSON object. */
  record: JsonObject | null;
  where: string;
  end: number;
}

const refusal = (
  cause: string,
  hint = "Nothing was imported. Export the session again, and copy the file whole.",
) => new MusterError("invalid", `Cannot import this file: ${cause}.`, hint);

/** Reads an untrusted export. Each page of links is sound, but the file is whole only once the pages have ended. */
export async function readExport(file: File): Promise<{ header: Header; pages: AsyncGenerator<Link[]> }> {
  const lines = linesOf(file);
  const first = await lines.next();
  const record = first.done ? undefined : first.value.record;
  if (record?.format !== FORMAT)
    throw refusal(
      first.done ? "it is empty" : "it does not start as an exported session does",
      "It takes what `muster sessions export` writes, saved as UTF-8. For a runtime's own file, use `muster adopt`.",
    );
  if (record.version !== VERSION)
    throw refusal(`its version is ${JSON.stringify(record.version)}, not ${VERSION}`, "Update Muster.");
  return {
    header: validate(headerLine, record, "Cannot import this file: line 1"),
    pages: pagesOf(lines, record),
  };
}

async function* pagesOf(lines: AsyncIterable<Line>, header: JsonObject): AsyncGenerator<Link[]> {
  const check = new RecordCheck();
  const page: Link[] = [];
  let pageStart = 0;
  let closed = false;
  for await (const { record, where, end } of lines) {
    if (closed) throw refusal(`${where} follows the closing line`);
    if (!record) throw refusal(`${where} is cut off, or is not JSON`);
    closed = record.type === "end";
    if (closed) {
      const { seq: events, erased, head } = check;
      if (isDeepStrictEqual(record, closingFor(header, { events, erased, head }))) continue;
      throw refusal("its closing line does not match the rest, so something was changed or taken out");
    }
    page.push(linkIn(record, where, check));
    if (end - pageStart < PAGE_BYTES) continue;
    pageStart = end;
    yield page.splice(0);
  }
  if (!closed) throw refusal(`it is cut off after event ${check.seq}`);
  yield page;
}

function linkIn(record: JsonObject, where: string, check: RecordCheck): Link {
  const source = `Cannot import this file: ${where}`;
  const { payload, ...fields } = validate(eventLine, record, source);
  const schema = PAYLOADS.get(fields.type);
  if (schema && payload !== null) validate(schema, payload, source);
  // The payload as it came, and not the validated copy, since its digest depends on the order of its keys.
  const link = { ...fields, payload: payload === null ? null : JSON.stringify(payload) };
  const event = link.type.startsWith("changes") || link.type === "turn.started" ? eventOf(link) : undefined;
  const fault = check.link(link) ?? (event && check.receipt(event));
  if (fault) throw refusal(`at ${where}, ${fault.message}`);
  return link;
}

async function* linesOf(file: File): AsyncGenerator<Line> {
  let number = 0;
  for await (const lines of splitLines(withinLimits(file), { limit: MAX_LINE_BYTES }))
    for (const { bytes, end } of lines) {
      const where = `line ${++number}`;
      if (!bytes) throw lineTooLong();
      // Trimming also drops a byte order mark and a carriage return.
      const text = bytes.toString().trim();
      if (text !== "") yield { record: parseObject(text), where, end };
    }
}

const lineTooLong = () =>
  refusal(`one of its lines is over ${MAX_LINE_BYTES / MIB} MiB`, "Nothing was imported.");

/** Stops at a limit, and does not wait for the end of a line that may have none. */
async function* withinLimits(file: File): AsyncGenerator<Buffer> {
  let size = 0;
  let lineSize = 0;
  for await (const chunk of file) {
    const bytes = Buffer.from(chunk);
    size += bytes.length;
    lineSize = bytes.includes("\n") ? 0 : lineSize + bytes.length;
    if (lineSize > MAX_LINE_BYTES) throw lineTooLong();
    if (size > MAX_FILE_BYTES)
      throw refusal(`it is over ${MAX_FILE_BYTES / MIB / 1024} GiB`, "Nothing was imported.");
    yield bytes;
  }
}
