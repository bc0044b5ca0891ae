import { appendFileSync, linkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tryFileLock } from "../store/file-lock.ts";
import {
  makeFolder,
  namesIn,
  OWNER_ONLY,
  remove,
  statsAt,
  textAt,
  unlessMissing,
  writeWhole,
} from "./disk.ts";
import { sha256 } from "./pack.ts";
import { rootOnShelf } from "./shelf.ts";

const ERASURE = "erasure";
const MAX_TALLY_LINES = 500;
/** Eviction leaves some room, so that the store need not be measured again soon. */
const SHARE_KEPT = 0.9;

/** Where the observer keeps its files, and how they stay within their cap. */
export class Storage {
  private readonly top: string;

  constructor(
    home: string,
    readonly capBytes: number,
  ) {
    this.top = join(home, "snapshots");
  }

  /** The latest snapshot of a directory, from which any session's next scan starts. */
  cacheOf(root: string): string {
    return join(this.top, "caches", sha256(root).slice(0, 32));
  }

  /** A turn in progress, or one that was killed. */
  openTurnOf(session: string): string {
    return join(this.top, "open", session);
  }

  sessionsWithOpenTurns(): string[] {
    return namesIn(join(this.top, "open"));
  }

  /** The directory as the session last saw it. It holds no copies. */
  lastOf(session: string): string {
    return join(this.top, "sessions", session, "last");
  }

  /** Both sides of what one turn changed. */
  bundleOf(session: string, turn: number): string {
    return join(this.top, "sessions", session, String(turn));
  }

  /** Held for as long as the session's open turn is being worked on. `null` if it is held already. */
  lockOpenTurn(session: string): (() => void) | null {
    return tryFileLock(join(this.openTurnOf(session), "lock"));
  }

  isRunning(session: string): boolean {
    if (!statsAt(join(this.openTurnOf(session), "lock"))) return false;
    const release = this.lockOpenTurn(session);
    release?.();
    return !release;
  }

  /** Gives the session `to` the copies that `from` has. Links take no more room. */
  share(from: string, to: string): void {
    const folderOf = (session: string) => join(this.top, "sessions", session);
    for (const name of namesIn(folderOf(from))) {
      const [source, target] = [join(folderOf(from), name), join(folderOf(to), name)];
      makeFolder(target);
      for (const file of namesIn(source)) linkSync(join(source, file), join(target, file));
    }
  }

  /** Removes every copy that a session made. The caches go too, as their packs hold past versions. */
  erase(session: string, root: string): void {
    const shelves = [this.lastOf(session), this.openTurnOf(session)];
    // An open turn has borrowed those packs, and would put them back when it closes.
    for (const other of this.sessionsWithOpenTurns())
      unlessMissing(() => writeFileSync(join(this.openTurnOf(other), ERASURE), "", OWNER_ONLY));
    for (const seen of [root, ...shelves.map(rootOnShelf)]) if (seen) remove(this.cacheOf(seen));
    remove(this.openTurnOf(session));
    remove(join(this.top, "sessions", session));
  }

  /** Whether any session was erased during this one's open turn. */
  sawErasure(session: string): boolean {
    return statsAt(join(this.openTurnOf(session), ERASURE)) !== null;
  }

  /** Measuring the store visits every file in it, so that waits until a tally of additions passes the cap. */
  grewBy(bytes: number): void {
    const tally = join(this.top, "tally");
    makeFolder(this.top);
    appendFileSync(tally, `${bytes}\n`, OWNER_ONLY);
    const additions = textAt(tally)?.split("\n") ?? [];
    const total = additions.reduce((sum, line) => sum + Number(line), 0);
    if (!(total <= this.capBytes)) writeWhole(tally, `${this.evict()}\n`);
    else if (additions.length > MAX_TALLY_LINES) writeWhole(tally, `${total}\n`);
  }

  /** Removes the oldest folders until the rest fit, and gives their size. */
  private evict(): number {
    const inside = (folder: string) => namesIn(folder).map((name) => join(folder, name));
    const folders = [
      ...inside(join(this.top, "caches")),
      ...inside(join(this.top, "sessions")).flatMap(inside),
      ...this.sessionsWithOpenTurns()
        .filter((session) => !this.isRunning(session))
        .map((session) => this.openTurnOf(session)),
    ];
    const holdings = folders
      .map((folder) => ({ folder, at: statsAt(folder)?.mtimeMs ?? 0, files: sizesIn(folder) }))
      .sort((a, b) => b.at - a.at);

    // A file that several folders share is counted with the newest of them.
    const counted = new Set<number>();
    const sized = holdings.map(({ folder, files }) => {
      let bytes = 0;
      for (const [inode, size] of files) if (!counted.has(inode) && counted.add(inode)) bytes += size;
      return { folder, bytes };
    });
    let total = sized.reduce((sum, { bytes }) => sum + bytes, 0);
    for (const { folder, bytes } of sized.reverse()) {
      if (total <= this.capBytes * SHARE_KEPT) break;
      remove(folder);
      total -= bytes;
    }
    return total;
  }
}

/** The size of each file in `folder`, by inode. */
function sizesIn(folder: string, except: string[] = []): Map<number, number> {
  const sizes = new Map<number, number>();
  for (const name of namesIn(folder)) {
    const stats = except.includes(name) ? null : statsAt(join(folder, name));
    if (stats) sizes.set(stats.ino, stats.size);
  }
  return sizes;
}

export const bytesIn = (folder: string, except?: string[]): number =>
  [...sizesIn(folder, except).values()].reduce((sum, size) => sum + size, 0);
