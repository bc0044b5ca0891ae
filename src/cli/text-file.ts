import { createReadStream } from "node:fs";
import { messageOf } from "../core/errors.ts";
import { MusterError } from "../index.ts";

const LARGEST_MB = 200;

/** The UTF-8 text of a file, or of stdin for `-`. */
export async function readTextFile(path: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of path === "-"
      ? process.stdin
      : createReadStream(path, { highWaterMark: 1 << 20 })) {
      size += chunk.length;
      if (size > LARGEST_MB * 1e6) throw new RangeError(`it is larger than ${LARGEST_MB} MB`);
      chunks.push(chunk);
    }
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch (error) {
    const hint = error instanceof TypeError ? "Save it as UTF-8." : undefined;
    throw new MusterError("invalid", `Cannot read ${path}: ${messageOf(error)}.`, hint);
  }
}
