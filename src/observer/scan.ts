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
  unread.reduce((sum, { stats }) => sum + stats.size, 0);

/** Completes a walk's snapshot by reading what changed. Past the budget, the largest files stay unknown. */
export async function readChanged(tree: Tree, walked: Walk, pace: Pace, copies?: Copies): Promise<Snapshot> {
  const { snapshot, settledBefore } = walked;
  const unread = walked.unread.sort((a, b) => a.stats.size - b.stats.size);
  for (let excess = bytesToRead(unread) - tree.maxReadBytes; excess > 0; ) {
    const largest = unread.pop();
    if (!largest) break;
    snapshot.unknown.set(largest.path, "past observer.max_read_mb");
    excess -= largest.stats.size;
  }

  // Copies are read back in path order, which is quickest when they were written in it.
  for (const { path, stats, known, entries } of unread.sort(byPath)) {
    if (pace.due) await pace.rest();
    let reading: Reading | null = null;
    try {
      reading = await readFile(onDisk(tree.root, path), pace, stats);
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
