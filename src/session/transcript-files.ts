import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod/mini";
import type { Transcript } from "../context/benchmark/types.ts";
import { MusterError, messageOf } from "../core/errors.ts";
import { parseJson } from "../core/parse-json.ts";
import { validate } from "../core/validate.ts";

const MOST_MESSAGES = 10_000;
const MOST_BYTES = 100 * 2 ** 20;
const FORMAT = "A transcript has one JSON message a line, as docs/folding.md describes.";

const common = { text: z.string(), t: z.nullish(z.number()) };
const call = z.object({ id: z.string(), name: z.string(), input: z.record(z.string(), z.unknown()) });
const line = z.discriminatedUnion(
  "role",
  [
    z.object({ ...common, role: z.enum(["system", "user"]) }),
    z.object({
      ...common,
      role: z.literal("assistant"),
      text: z.nullish(z.string()),
      toolCalls: z.nullish(z.array(call)),
    }),
    z.object({ ...common, role: z.literal("tool"), toolCallId: z.string(), isError: z.nullish(z.boolean()) }),
  ],
  { error: "must be system, user, assistant or tool" },
);

/** The `.jsonl` files in a folder, in the order of their names, or one file. */
export async function readTranscripts(path: string): Promise<Transcript[]> {
  const transcripts: Transcript[] = [];
  try {
    for (const file of await filesAt(path)) transcripts.push(await readTranscript(file));
  } catch (error) {
    if (error instanceof MusterError) throw error;
    throw new MusterError("invalid", `Cannot read ${path}: ${messageOf(error)}`);
  }
  if (transcripts.flat().some(({ role }) => role === "assistant")) return transcripts;
  throw new MusterError("invalid", `${path} holds no .jsonl transcript with an assistant message.`, FORMAT);
}

async function filesAt(path: string): Promise<string[]> {
  if (!(await stat(path)).isDirectory()) return [path];
  const names = (await readdir(path)).filter((name) => /^[^.].*\.jsonl$/i.test(name));
  return names.sort().map((name) => join(path, name));
}

async function readTranscript(file: string): Promise<Transcript> {
  const tooLarge = (limit: string) =>
    new MusterError("invalid", `${file} is over the limit of ${limit}.`, "Split it.");
  if ((await stat(file)).size > MOST_BYTES) throw tooLarge("100 MiB");
  const lines = new TextDecoder().decode(await readFile(file)).split("\n");
  if (lines.filter((text) => text.trim()).length > MOST_MESSAGES) throw tooLarge("10,000 messages");
  return lines.flatMap((text, index) => (text.trim() ? messageIn(text, `${file}, line ${index + 1}`) : []));
}

function messageIn(json: string, place: string): Transcript[number] {
  let data: unknown;
  try {
    data = parseJson(json);
  } catch {
    throw new MusterError("invalid", `${place}: not valid JSON in UTF-8.`, FORMAT);
  }
  const message = validate(line, data, place);
  const said = { text: message.text ?? "", at: (message.t ?? 0) * 1000 };
  if (message.role === "assistant") return { ...said, role: "assistant", toolCalls: message.toolCalls ?? [] };
  if (message.role === "tool")
    return { ...said, role: "tool", callId: message.toolCallId, isError: message.isError ?? false };
  return { ...said, role: message.role };
}
