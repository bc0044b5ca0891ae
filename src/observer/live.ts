import type { Stats } from "node:fs";
import type { FileChange } from "../core/changes.ts";
import { blockingParent, isFileOrLink, statsAt } from "./disk.ts";
import { Pace } from "./pace.ts";
import { type BytePath, childOf, isWithin, onDisk, parentOf } from "./paths.ts";
import { MIB, readFile, stateOf } from "./read-file.ts";
import {
  type Change,
  changeOf,
  type FileState,
  fileAt,
  hasStamp,
  isBlindTo,
  isSame,
  named,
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
/** A large file that is being written is not hashed again at every hint. */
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
      // What cannot be read now is left to the closing scan.
      for (const path of paths) if (!this.stopping.signal.aborted) await this.follow(path).catch(() => {});
      if (paths.length >= BURST || this.watcher.exhausted) this.sweepSoon();
      this.gathering = undefined;
      this.followSoon();
    }, GATHER_MS).unref();
  }

  private async follow(path: BytePath): Promise<void> {
    if (!isInView(this.tree, this.opening, path)) return;
    const stats = blockingParent(this.tree.root, path) ? null : statsAt(onDisk(this.tree.root, path));
    await this.check(path, stats);
    const wasFolder = this.opening.snapshot.folders.has(path) || this.appeared.has(path);
    if (!wasFolder && !(stats?.isDirectory() && isWalked(this.tree, this.opening, path))) return;
    if (wasFolder) this.watcher.keepOnly((folder) => folder === "" || !isWithin(folder, path));
    await this.sweep(path);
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
    for (const path of suspects) {
      if (isBlindTo(opening, path) || isBlindTo(snapshot, path)) continue;
      const reachable = snapshot.folders.has(parentOf(path)) || !blockingParent(tree.root, path);
      await this.check(path, reachable ? statsAt(onDisk(tree.root, path)) : null);
    }
  }

  private async check(path: BytePath, stats: Stats | null): Promise<void> {
    if (this.pace.due) await this.pace.rest();
    const known = this.stateAt(path);
    let state: FileState | null = null;
    if (stats && stats.size > MAX_HASHED_BYTES && isFileOrLink(stats)) {
      if (known && hasStamp({ ...known, ctime: stats.ctimeMs }, stats)) return;
      state = stateOf(stats, `${stats.size} bytes at ${stats.mtimeMs}`);
    } else state = (await readFile(onDisk(this.tree.root, path), this.pace, stats))?.state ?? null;
    if (!this.stopping.signal.aborted) this.report(path, state);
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
