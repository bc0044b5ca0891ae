import { isUtf8 } from "node:buffer";
import type { FileChange } from "../core/changes.ts";

/**
 * A path below the observed directory, which is itself "". It holds one character for each byte, so that
 * any name survives and plain string order is byte order.
 */
export type BytePath = string;

const NOT_ASCII = /[\u0080-\uffff]/;

const bytesOf = (path: BytePath): Buffer => Buffer.from(path, "latin1");

export const childOf = (folder: BytePath, name: BytePath): BytePath => (folder ? `${folder}/${name}` : name);
export const parentOf = (path: BytePath): BytePath => path.slice(0, Math.max(0, path.lastIndexOf("/")));
export const nameOf = (path: BytePath): BytePath => path.slice(path.lastIndexOf("/") + 1);

export const isWithin = (path: BytePath, folder: BytePath): boolean =>
  folder === "" || path === folder || path.startsWith(`${folder}/`);

/** The folders between the root and `path`, outermost first. */
export function parentsOf(path: BytePath): BytePath[] {
  const parents = [];
  for (let end = path.indexOf("/"); end !== -1; end = path.indexOf("/", end + 1))
    parents.push(path.slice(0, end));
  return parents;
}

export const byPath = (a: { path: BytePath }, b: { path: BytePath }): number => (a.path < b.path ? -1 : 1);

/** The form that `node:fs` takes. */
export const onDisk = (root: string, path: BytePath): string | Buffer =>
  NOT_ASCII.test(path) ? Buffer.concat([Buffer.from(`${root}/`), bytesOf(path)]) : `${root}/${path}`;

export const fromText = (text: string): BytePath =>
  NOT_ASCII.test(text) ? Buffer.from(text).toString("latin1") : text;

/** Loses bytes that are not UTF-8, so it serves for matching and messages only. */
export const toText = (path: BytePath): string => (NOT_ASCII.test(path) ? bytesOf(path).toString() : path);

export const percentEncode = (path: BytePath): string =>
  path.replace(/[^\w.~/-]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`);

export const percentDecode = (encoded: string): BytePath =>
  encoded.replace(/%([0-9A-F]{2})/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));

export type ShownPath = Pick<FileChange, "path" | "encoded">;

export const show = (path: BytePath): ShownPath =>
  !NOT_ASCII.test(path) || isUtf8(bytesOf(path))
    ? { path: toText(path) }
    : { path: percentEncode(path), encoded: true };

export const exactPath = ({ path, encoded }: ShownPath): BytePath =>
  encoded ? percentDecode(path) : fromText(path);
