import type { Pace } from "./pace.ts";
import type { PackWriter } from "./pack.ts";
import { byPath, nameOf, onDisk } from "./paths.ts";
import { MAX_KEPT_BYTES, type Reading, readFile } from "./read-file.ts";
import { type FileState, type Snapshot, UNTRUSTED } from "./snapshot.ts";
import { reasonOf, type Tree, type Unread, type Walk } from "./walk.ts";

/** Where a scan keeps copies: a pack to add to, and the older packs that it may still point into. */
export interface Copies {
  pack: PackWriter;
  older: ReadonlyMap<string, number>;
}

export const isCopied = (file: FileState, { pack, older }: Copies): boolean =>
  older.has(file.pack) || file.pack === pack.name || file.size === 0 || file.size > MAX_KEPT_BYTES;

export const bytesToRead = (unread: Unread[]): number =>
  unread.reduce((sum, { stamp }) => sum + stamp.size, 0);

/** Completes a walk's snapshot by reading what changed. Past the budget, the largest files stay unknown. */
export async function readChanged(tree: Tree, walked: Walk, pace: Pace, copies?: Copies): Promise<Snapshot> {
  const { snapshot, unread, settledBefore } = walked;
  let excess = bytesToRead(unread) - tree.maxReadBytes;
  if (excess > 0) unread.sort((a, b) => a.stamp.size - b.stamp.size);
  for (let largest = unread.at(-1); largest && excess > 0; largest = unread.at(-1)) {
    snapshot.unknown.set(largest.path, "past observer.max_read_mb");
    excess -= largest.stamp.size;
    unread.pop();
  }

  // Copies are read back in path order, which is quickest when they were written in it.
  for (const { path, stamp, known, entries } of unread.sort(byPath)) {
    if (pace.due) await pace.rest();
    let reading: Reading | null = null;
    try {
      reading = await readFile(onDisk(tree.root, path), pace, stamp);
    } catch (error) {
      snapshot.unknown.set(path, reasonOf(error));
    }
    if (!reading) continue;
    const { state, bytes } = reading;
    if (state.ctime >= settledBefore) state.ctime = UNTRUSTED;
    if (copies && bytes?.length) {
      const copy =
        known?.sha256 === state.sha256 && isCopied(known, copies) ? known : await copies.pack.add(bytes);
      state.pack = copy.pack;
      state.offset = copy.offset;
    }
    entries.set(nameOf(path), state);
  }
  return snapshot;
}
