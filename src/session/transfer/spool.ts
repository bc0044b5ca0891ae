import { randomUUID } from "node:crypto";
import { open, unlink } from "node:fs/promises";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";

/**
 * Sets every item aside on disk, and only then calls `use`, which may read them as often as it likes. The file
 * has no name by then, so not even a killed process leaves it behind.
 */
export async function spooled<Item, Result>(
  items: AsyncIterable<Item>,
  folder: string,
  use: (read: () => AsyncIterable<Item>) => Promise<Result>,
): Promise<Result> {
  const path = join(folder, `spool-${randomUUID()}`);
  const file = await open(path, "ax+", 0o600);
  try {
    await unlink(path);
    const lengths: number[] = [];
    for await (const item of items) {
      const bytes = serialize(item);
      await file.appendFile(bytes);
      lengths.push(bytes.length);
    }
    return await use(async function* () {
      let position = 0;
      for (const length of lengths) {
        yield deserialize((await file.read(Buffer.alloc(length), 0, length, position)).buffer);
        position += length;
      }
    });
  } finally {
    await file.close();
  }
}
