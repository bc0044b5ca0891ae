import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { crc32 } from "node:zlib";
import { writeWhole } from "./disk.ts";
import type { BytePath } from "./paths.ts";
import type { Folder } from "./snapshot.ts";

export type Folders = Map<BytePath, Folder>;

/** Folders as a few long columns, which load several times faster than the objects would. */
export interface Columns {
  names: string;
  hashes: string;
  packs: string[];
  numbers: Float64Array;
}

const HASH_LENGTH = 64;
const NOT_A_FILE = -1;

export function toColumns(folders: Folders): Columns {
  const names: string[] = [];
  const hashes: string[] = [];
  const packs: string[] = [];
  const numbers: number[] = [];
  for (const [path, { ctime, ino, mode, entries }] of folders) {
    names.push(path);
    numbers.push(ctime, ino, mode, entries.size);
    for (const [name, file] of entries) {
      names.push(name);
      if (!file) {
        numbers.push(NOT_A_FILE);
        continue;
      }
      if (!packs.includes(file.pack)) packs.push(file.pack);
      numbers.push(
        packs.indexOf(file.pack),
        file.ctime,
        file.mtime,
        file.size,
        file.ino,
        file.mode,
        file.offset,
      );
      hashes.push(file.sha256);
    }
  }
  return { names: names.join("\0"), hashes: hashes.join(""), packs, numbers: new Float64Array(numbers) };
}

export function fromColumns({ names, hashes, packs, numbers }: Columns): Folders {
  const folders: Folders = new Map();
  const nameList = names.split("\0");
  let [nameAt, numberAt, hashAt] = [0, 0, 0];
  const name = () => nameList[nameAt++] ?? "";
  const number = () => numbers[numberAt++] ?? 0;
  const hash = () => hashes.slice(hashAt * HASH_LENGTH, ++hashAt * HASH_LENGTH);
  while (numberAt < numbers.length) {
    const folder: Folder = { ctime: number(), ino: number(), mode: number(), entries: new Map() };
    folders.set(name(), folder);
    for (let left = number(); left > 0; left--) {
      const pack = packs[number()];
      const file =
        pack === undefined
          ? null
          : {
              ctime: number(),
              mtime: number(),
              size: number(),
              ino: number(),
              mode: number(),
              sha256: hash(),
              pack,
              offset: number(),
            };
      folder.entries.set(name(), file);
    }
  }
  return folders;
}

const CHECKSUM_BYTES = 4;

function checksumOf(bytes: Buffer): Buffer {
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(crc32(bytes));
  return checksum;
}

/** One kind of file that only the observer writes. A file that is missing, damaged or of another kind reads as `null`. */
export function fileFormat<Value>(kind: string) {
  return {
    write(path: string, value: Value): void {
      const body = serialize({ kind, value });
      writeWhole(path, Buffer.concat([body, checksumOf(body)]));
    },
    read(path: string): Value | null {
      try {
        const bytes = readFileSync(path);
        const body = bytes.subarray(0, -CHECKSUM_BYTES);
        if (!checksumOf(body).equals(bytes.subarray(body.length))) return null;
        const saved = deserialize(body);
        return saved.kind === kind ? saved.value : null;
      } catch {
        return null;
      }
    },
  };
}

/** A full listing of the tree, written rarely. */
export interface Base {
  name: string;
  folders: Folders;
}

const baseFile = fileFormat<Columns>("base/1");

export function loadBase(shelf: string, name: string): Base | null {
  const columns = baseFile.read(join(shelf, name));
  return columns && { name, folders: fromColumns(columns) };
}

export function saveBase(shelf: string, folders: Folders): Base {
  const name = `${randomUUID()}.base`;
  baseFile.write(join(shelf, name), toColumns(folders));
  return { name, folders };
}
