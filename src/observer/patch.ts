import { createHash } from "node:crypto";
import { deflateSync } from "node:zlib";
import type { Bundle } from "./bundle.ts";
import { hunksOf } from "./hunks.ts";
import { type BytePath, childOf, show } from "./paths.ts";
import { isBinary, type Sides, sidesOf } from "./sides.ts";
import { type Change, type FileState, typeOf } from "./snapshot.ts";
import type { Patch } from "./types.ts";

const MODES = { file: "100644", executable: "100755", link: "120000" };
const BASE85 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
const LINE_LENGTHS = BASE85.slice(10, 62);
const NOTHING = Buffer.alloc(0);

/** The repository that a patch is for. */
interface Target {
  /** Where the observed directory lies in it. Git skips, in silence, paths that do not start from the top. */
  folder: BytePath;
  /** Git checks a binary change against the ids of its objects. */
  algorithm: "sha1" | "sha256";
}

const modeOf = (file: FileState | null) => file && MODES[typeOf(file)];

function quoted(path: BytePath): string {
  const escaped = path.replace(
    /[^ -~]|["\\]/g,
    (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`,
  );
  return escaped === path && !path.includes(" ") ? path : `"${escaped}"`;
}

function blobId(file: FileState | null, bytes: Buffer, algorithm: Target["algorithm"]): string {
  const id = createHash(algorithm).update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
  return file ? id : "0".repeat(id.length);
}

/** Git's binary hunk: deflated bytes in base 85, each line led by a letter for its length. */
function literal(bytes: Buffer): string {
  const packed = deflateSync(bytes);
  const padded = Buffer.concat([packed, Buffer.alloc(3)]);
  const lines = [`literal ${bytes.length}`];
  for (let start = 0; start < packed.length; start += LINE_LENGTHS.length) {
    const length = Math.min(LINE_LENGTHS.length, packed.length - start);
    const line = [LINE_LENGTHS.charAt(length - 1)];
    for (let at = start; at < start + length; at += 4)
      for (let unit = 85 ** 4; unit >= 1; unit /= 85)
        line.push(BASE85.charAt(Math.floor(padded.readUInt32BE(at) / unit) % 85));
    lines.push(line.join(""));
  }
  return `${lines.join("\n")}\n\n`;
}

function section({ path, before, after }: Change, sides: Sides, target: Target): string {
  const [oldMode, newMode] = [modeOf(before), modeOf(after)];
  // Git turns a file into a link, or back, by deleting one and adding the other.
  if (before && after && (oldMode === MODES.link) !== (newMode === MODES.link))
    return (
      section({ path, before, after: null }, { ...sides, after: NOTHING }, target) +
      section({ path, before: null, after }, { ...sides, before: NOTHING }, target)
    );

  const [oldName, newName] = ["a", "b"].map((side) => quoted(`${side}/${childOf(target.folder, path)}`));
  let text = `diff --git ${oldName} ${newName}\n`;
  if (!before) text += `new file mode ${newMode}\n`;
  else if (!after) text += `deleted file mode ${oldMode}\n`;
  else if (oldMode !== newMode) text += `old mode ${oldMode}\nnew mode ${newMode}\n`;
  if (sides.before.equals(sides.after)) return text;

  const ids = `${blobId(before, sides.before, target.algorithm)}..${blobId(after, sides.after, target.algorithm)}`;
  text += `index ${ids}${oldMode === newMode ? ` ${oldMode}` : ""}\n`;
  if (isBinary(sides)) return `${text}GIT binary patch\n${literal(sides.after)}${literal(sides.before)}`;
  const names = `--- ${before ? oldName : "/dev/null"}\n+++ ${after ? newName : "/dev/null"}\n`;
  return text + names + hunksOf(sides.before, sides.after).text;
}

/** A turn's changes as a patch that `git apply` accepts. */
export function patchOf(
  { changes, contents, ignored }: Bundle,
  target: Target,
  redact: (text: string) => string,
): Patch {
  const sections: Buffer[] = [];
  const omitted: Patch["omitted"] = [];
  const withKeys: string[] = [];
  for (const change of changes) {
    const { path } = show(change.path);
    const sides = ignored.has(change.path) ? "ignored" : sidesOf(change, contents);
    if (typeof sides === "string") {
      omitted.push({ path, reason: sides });
      continue;
    }
    const text = section(change, sides, target);
    if (!isBinary(sides) && redact(text) !== text) withKeys.push(path);
    sections.push(Buffer.from(text, "latin1"));
  }
  return { bytes: Buffer.concat(sections), omitted, withKeys };
}
