import { join } from "node:path";
import { MusterError } from "../core/errors.ts";
import { share } from "./disk.ts";
import { Pace } from "./pace.ts";
import { PackWriter } from "./pack.ts";
import { MAX_KEPT_BYTES, MIB } from "./read-file.ts";
import { bytesToRead, isCopied, readChanged } from "./scan.ts";
import { NOTHING_TRACKED, Scope } from "./scope.ts";
import { loadShelf, packsToKeep, type Shelved, STATE, saveShelf } from "./shelf.ts";
import type { Site } from "./site.ts";
import { emptySnapshot, type FileState } from "./snapshot.ts";
import type { Base } from "./snapshot-file.ts";
import { overLimit, type Walk, type WalkOptions, walk } from "./walk.ts";

export interface Opening extends Shelved {
  /** What kept the scope from being known in full. */
  gaps: string[];
  /** The files on the shelf that came from the cache, and so add nothing to the store. */
  borrowed: string[];
}

/** With this much to read, the user is told why the turn has not begun. */
const LONG_SCAN = { files: 20_000, bytes: 200 * MIB };

export interface ScanControls {
  signal?: AbortSignal;
  onLongScan?(files: number): void;
}

interface OpeningOptions extends ScanControls, Pick<WalkOptions, "onFolder" | "checker"> {
  shelf: string;
  base: Base | undefined;
}

/** Settles the turn's scope, and puts a snapshot with a copy of every file on `shelf`. */
export async function takeOpening(
  site: Site,
  { shelf, base, signal, onLongScan, ...helpers }: OpeningOptions,
): Promise<Opening> {
  const { tree, storage, policy } = site;
  if (site.tooWide)
    throw new MusterError(
      "refused",
      "the directory is a home or root folder; set observer.any_folder in config.toml",
    );

  const cache = storage.cacheOf(tree.root);
  const cached = loadShelf(cache, base);
  const borrow = (name: string) => share(join(cache, name), join(shelf, name));
  const packs = new Map(cached && packsToKeep(cached).filter(([name]) => borrow(name)));
  const borrowed =
    cached && borrow(cached.base.name) ? [cached.base.name, ...packs.keys()] : [...packs.keys()];
  const copies = { pack: new PackWriter(shelf), older: packs };
  const suffices = (file: FileState) => isCopied(file, copies);

  // Git is asked after the walk, which finds the rules and nested repositories. A new answer means a new walk.
  const pace = new Pace(signal);
  let tracked = cached?.scope.facts.tracked ?? NOTHING_TRACKED;
  let [scope, gaps]: [Scope, string[]] = [Scope.of(tree.root, policy, tracked), []];
  const last = { previous: cached?.snapshot ?? emptySnapshot(), previousScope: cached?.scope ?? scope };
  let walked: Walk;
  for (;;) {
    walked = await walk(tree, { ...last, ...helpers, learning: scope, suffices, pace });
    gaps = await scope.askGit(tree.root, shelf);
    if (scope.facts.tracked.paths === tracked.paths) break;
    tracked = scope.facts.tracked;
    scope = Scope.of(tree.root, policy, tracked);
  }

  const bytes = bytesToRead(walked.unread);
  if (bytes > tree.maxReadBytes)
    throw overLimit(`more than ${tree.maxReadBytes / MIB} MiB to read`, "max_read_mb");
  if (bytesToRead(walked.unread.filter(({ stamp }) => stamp.size <= MAX_KEPT_BYTES)) > storage.capBytes)
    throw overLimit(`more than ${storage.capBytes / MIB} MiB to copy`, "max_store_mb");
  if (walked.unread.length > LONG_SCAN.files || bytes > LONG_SCAN.bytes) onLongScan?.(walked.unread.length);

  const snapshot = await readChanged(tree, walked, pace, copies);
  await copies.pack.flush();
  if (copies.pack.size > 0) packs.set(copies.pack.name, copies.pack.size);
  const saved = saveShelf(shelf, STATE, { root: tree.root, snapshot, scope, packs, base: cached?.base });
  return { ...saved, gaps, borrowed };
}
