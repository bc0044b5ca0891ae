import { createReadStream } from "node:fs";
import { Decompress } from "fzstd";

/** Small, since a transcript can be hundreds of times its compressed size. */
const READ_BYTES = 16 * 1024;

/** The bytes of a Zstandard file, from an offset in its uncompressed form. */
export async function* decompressed(path: string, from: number): AsyncGenerator<Buffer> {
  const ready: Buffer[] = [];
  let position = 0;
  const stream = new Decompress((block) => {
    const wanted = block.subarray(Math.max(0, from - position));
    position += block.length;
    if (wanted.length > 0) ready.push(Buffer.from(wanted));
  });
  for await (const chunk of createReadStream(path, { highWaterMark: READ_BYTES })) {
    stream.push(chunk);
    yield* ready.splice(0);
  }
  stream.push(new Uint8Array(), true);
  yield* ready;
}
