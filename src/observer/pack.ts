import { hash, randomUUID } from "node:crypto";
import { appendFileSync, closeSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { brotliCompress, brotliDecompressSync, constants } from "node:zlib";
import { OWNER_ONLY } from "./disk.ts";
import type { FileState } from "./snapshot.ts";

// A pack is files' bytes end to end, cut into blocks. Each block is compressed, after a header of two
// 32-bit numbers: its length in the pack, and its length once inflated.
const BLOCK_BYTES = 256 * 1024;
const HEADER_BYTES = 8;
const BLOCKS_IN_FLIGHT = 8;
const BLOCKS_IN_MEMORY = 64;
const FASTEST = { params: { [constants.BROTLI_PARAM_QUALITY]: 0 }, chunkSize: BLOCK_BYTES };

const compress = promisify(brotliCompress);

export const sha256 = (bytes: string | Buffer): string => hash("sha256", bytes);

/** Appends to a new pack. Blocks are compressed on other threads while the caller reads on. */
export class PackWriter {
  readonly name = `${randomUUID()}.pack`;
  /** How many bytes were added. */
  size = 0;
  private block: Buffer[] = [];
  private room = BLOCK_BYTES;
  private readonly writes: Promise<void>[] = [];

  constructor(private readonly folder: string) {}

  async add(bytes: Buffer): Promise<Pick<FileState, "pack" | "offset">> {
    const offset = this.size;
    this.size += bytes.length;
    for (let rest = bytes; rest.length > 0; ) {
      const part = rest.subarray(0, this.room);
      rest = rest.subarray(part.length);
      this.block.push(part);
      this.room -= part.length;
      if (this.room === 0) this.seal();
      if (this.writes.length > BLOCKS_IN_FLIGHT) await this.writes.shift();
    }
    return { pack: this.name, offset };
  }

  /** Resolves once all that was added can be read, and rejects if any of it could not be written. */
  async flush(): Promise<void> {
    if (this.block.length > 0) this.seal();
    await this.writes.at(-1);
  }

  private seal(): void {
    const raw = Buffer.concat(this.block);
    this.block = [];
    this.room = BLOCK_BYTES;
    const write = Promise.all([compress(raw, FASTEST), this.writes.at(-1)]).then(([packed]) => {
      const header = Buffer.alloc(HEADER_BYTES);
      header.writeUInt32LE(packed.length, 0);
      header.writeUInt32LE(raw.length, 4);
      appendFileSync(join(this.folder, this.name), Buffer.concat([header, packed]), OWNER_ONLY);
    });
    // A failure passes down the chain to whoever next waits on it.
    write.catch(() => {});
    this.writes.push(write);
  }
}

interface Block {
  position: number;
  length: number;
  start: number;
  end: number;
}

class PackReader {
  private readonly blocks: Block[] = [];
  private readonly inflated = new Map<Block, Buffer>();

  constructor(private readonly path: string) {
    this.withFile((file) => {
      const header = Buffer.alloc(HEADER_BYTES);
      for (let at = 0, start = 0; readSync(file, header, 0, HEADER_BYTES, at) === HEADER_BYTES; ) {
        const [length, end] = [header.readUInt32LE(0), start + header.readUInt32LE(4)];
        if (length === 0) break;
        this.blocks.push({ position: at + HEADER_BYTES, length, start, end });
        at += HEADER_BYTES + length;
        start = end;
      }
    });
  }

  read(offset: number, size: number): Buffer {
    const parts = this.blocks
      .filter(({ start, end }) => end > offset && start < offset + size)
      .map((block) =>
        this.inflate(block).subarray(Math.max(0, offset - block.start), offset + size - block.start),
      );
    return Buffer.concat(parts);
  }

  private inflate(block: Block): Buffer {
    let bytes = this.inflated.get(block);
    if (bytes) return bytes;
    const packed = Buffer.alloc(block.length);
    this.withFile((file) => readSync(file, packed, 0, block.length, block.position));
    bytes = brotliDecompressSync(packed, { chunkSize: BLOCK_BYTES });
    if (this.inflated.size === BLOCKS_IN_MEMORY) this.inflated.clear();
    this.inflated.set(block, bytes);
    return bytes;
  }

  private withFile(use: (file: number) => void): void {
    const file = openSync(this.path, "r");
    try {
      use(file);
    } finally {
      closeSync(file);
    }
  }
}

/** A file's bytes, or `null` when no sound copy of them is kept. */
export type Contents = (file: FileState) => Buffer | null;

/** Reads from the packs in `folder`. Whatever it returns has been checked against the file's hash. */
export function contentsIn(folder: string): Contents {
  const readers = new Map<string, PackReader>();
  return (file) => {
    if (file.size === 0) return Buffer.alloc(0);
    if (!file.pack) return null;
    try {
      const reader = readers.get(file.pack) ?? new PackReader(join(folder, file.pack));
      readers.set(file.pack, reader);
      const bytes = reader.read(file.offset, file.size);
      return sha256(bytes) === file.sha256 ? bytes : null;
    } catch {
      return null;
    }
  };
}
