import type { Stats } from "node:fs";
import type { FileChange } from "../core/changes.ts";
import { blockingParent, statsAt } from "./disk.ts";
import { Pace } from "./pace.ts";
import { type BytePath, childOf, isWithin, onDisk } from "./paths.ts";
import { MIB, readFile, stateOf } from "./read-file.ts";
import {
  type Change,
  changeOf,
  type FileState,
  fileAt,
  isBlindTo,
  isSame,
  named,
  stampOf,
} from "./snapshot.ts";
import { isInView, isWalked, type View } from "./view.ts";
import { type Tree, walk } from "./walk.ts";
import type { Watcher } from "./watcher.ts";

/** Long enough for a file to be written, or a temporary one renamed, before it is read. */
const GATHER_MS = 8;
/** With this many hints at once, the system may have dropped some. */
const BURST = 500;
const SWEEP_DELAY_MS = 250;
/** Sweeps take at most this share of the time. */
const SWEEP_DUTY = 0.1;
/** With more folders than this to look over, one sweep of the whole tree is quicker. */
const FOLDERS_SWEPT_APART = 32;
const MAX_HASHED_BYTES = 4 * MIB;

/** Reports changes while a turn runs. It keeps no copies, and the receipt owes nothing to it. */
export class LiveView {
  /** The state last reported for each path that was. */
  private readonly reported = new Map<BytePath, FileState | null>();
  /** Folders that have appeared since the turn opened. */
  private readonly appeared = new Set<BytePath>();
  private readonly hints = new Set<BytePath>();
  private readonly stopping = new AbortController();
  private readonly pace = new Pace(this.stopping.signal);
  private gathering: NodeJS.Timeout | undefined;
  private sweeping: NodeJS.Timeout | undefined;
  private sweepMs = 0;

  constructor(
    private readonly tree: Tree,
    private readonly opening: View,
    private readonly watcher: Watcher,
    private readonly onChange: (change: FileChange) => void,
  ) {
    watcher.onHint = (path) => {
      this.hints.add(path);
      this.followSoon();
    };
    if (watcher.exhausted) this.sweepSoon();
  }

  /** Looks over the whole tree shortly, for whatever the watcher missed. */
  sweepSoon(): void {
    if (this.stopping.signal.aborted) return;
    this.sweeping ??= setTimeout(
      async () => {
        const started = performance.now();
        await this.sweep("").catch(() => {});
        this.sweepMs = performance.now() - started;
        this.sweeping = undefined;
        if (this.watcher.exhausted) this.sweepSoon();
      },
      Math.max(SWEEP_DELAY_MS, this.sweepMs / SWEEP_DUTY),
    ).unref();
  }

  stop(): void {
    this.watcher.onHint = undefined;
    this.stopping.abort();
    clearTimeout(this.gathering);
    clearTimeout(this.sweeping);
  }

  /** Reports those of the turn's final changes that have not been seen yet. */
  catchUp(changes: Change[]): void {
    for (const { path, after } of changes) this.report(path, after);
  }

  private followSoon(): void {
    if (this.hints.size === 0 || this.stopping.signal.aborted) return;
    this.gathering ??= setTimeout(async () => {
      const paths = [...this.hints];
      this.hints.clear();
      await this.follow(paths).catch(() => {});
      if (paths.length >= BURST || this.watcher.exhausted) this.sweepSoon();
      this.gathering = undefined;
      this.followSoon();
    }, GATHER_MS).unref();
  }

  private async follow(paths: BytePath[]): Promise<void> {
    const { tree, opening } = this;
    const folders: BytePath[] = [];
    for (const path of paths.filter((path) => isInView(tree, opening, path))) {
      const stats = await this.check(path);
      const wasFolder = opening.snapshot.folders.has(path) || this.appeared.has(path);
      // Its watch may be on a folder that has since been deleted.
      if (wasFolder) this.watcher.forget(path);
      if (wasFolder || (stats?.isDirectory() && isWalked(tree, opening, path))) folders.push(path);
    }
    for (const folder of folders.length > FOLDERS_SWEPT_APART ? [""] : folders) await this.sweep(folder);
  }

  private async sweep(from: BytePath): Promise<void> {
    const { tree, pace } = this;
    const { snapshot: opening, scope } = this.opening;
    const onFolder = (folder: BytePath, stats: Stats) => {
      if (!opening.folders.has(folder)) this.appeared.add(folder);
      if (!this.stopping.signal.aborted) this.watcher.add(folder, stats);
    };
    const { snapshot, unread } = await walk(tree, {
      previous: opening,
      previousScope: scope,
      from,
      onFolder,
      pace,
    });

    const suspects = new Set(unread.map(({ path }) => path));
    for (const path of this.reported.keys()) if (isWithin(path, from)) suspects.add(path);
    for (const [path, folder] of opening.folders) {
      const now = snapshot.folders.get(path);
      if (now === folder || !isWithin(path, from)) continue;
      for (const [name, file] of folder.entries)
        if (file && !now?.entries.get(name)) suspects.add(childOf(path, name));
    }
    // The walk may be out of date by now, so each suspect gets a look of its own.
    for (const path of suspects) if (!isBlindTo(opening, path)) await this.check(path);
  }

  /** Reports `path` if it has changed, and gives what is there now. What cannot be read is left to the closing scan. */
  private async check(path: BytePath): Promise<Stats | null> {
    const { root } = this.tree;
    if (this.pace.due) await this.pace.rest();
    try {
      const stats = blockingParent(root, path) ? null : statsAt(onDisk(root, path));
      const known = this.stateAt(path);
      // A large file that is being written is not hashed again at every hint.
      const isLarge = stats !== null && stats.size > MAX_HASHED_BYTES && stats.isFile();
      if (isLarge && known?.mtime === stats.mtimeMs && known.size === stats.size) return stats;
      const state = isLarge
        ? stateOf(stampOf(stats), `${stats.size} bytes at ${stats.mtimeMs}`)
        : stats && (await readFile(onDisk(root, path), this.pace))?.state;
      if (!this.stopping.signal.aborted) this.report(path, state ?? null);
      return stats;
    } catch {
      return null;
    }
  }

  private stateAt(path: BytePath): FileState | null {
    const reported = this.reported.get(path);
    return reported === undefined ? fileAt(this.opening.snapshot, path) : reported;
  }

  private report(path: BytePath, state: FileState | null): void {
    const known = this.stateAt(path);
    const change = isSame(known, state) ? null : changeOf(path, known, state);
    if (!change) return;
    this.reported.set(path, state);
    this.onChange(named(change));
  }
}
