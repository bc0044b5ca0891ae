/** The longest line that Muster reads from a file. */
export const MAX_LINE_BYTES = 32 * 1024 * 1024;

const NEWLINE = 0x0a;

export interface Line {
  /** The line without its `\n`. `null` when it is past the limit: its bytes are dropped as they arrive. */
  bytes: Buffer | null;
  /** The offset of the line's first byte, and of the next line's. */
  start: number;
  end: number;
  /** False for a last line that no `\n` follows. */
  terminated: boolean;
}

/**
 * Splits bytes at `\n` and nowhere else, since JSON may hold a raw U+2028. Yields the lines that each chunk
 * completes together, because a promise for every line costs more than finding it.
 */
export async function* splitLines(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  { offset = 0, limit = MAX_LINE_BYTES } = {},
): AsyncGenerator<Line[]> {
  let start = offset;
  let held: Buffer[] = [];
  let length = 0;

  const hold = (part: Buffer) => {
    length += part.length;
    if (length > limit) held = [];
    else if (part.length > 0) held.push(part);
  };

  const take = (terminated: boolean): Line => {
    const bytes = length > limit ? null : held.length === 1 && held[0] ? held[0] : Buffer.concat(held);
    const line = { bytes, start, end: start + length + (terminated ? 1 : 0), terminated };
    start = line.end;
    held = [];
    length = 0;
    return line;
  };

  for await (const chunk of chunks) {
    const lines: Line[] = [];
    let from = 0;
    for (let at = chunk.indexOf(NEWLINE); at !== -1; at = chunk.indexOf(NEWLINE, from)) {
      hold(chunk.subarray(from, at));
      lines.push(take(true));
      from = at + 1;
    }
    hold(chunk.subarray(from));
    if (lines.length > 0) yield lines;
  }
  if (length > 0) yield [take(false)];
}
