import type { ChangeSet, FileChange } from "../core/changes.ts";
import { notObserved, takeClosing } from "./closing.ts";
import { headOf } from "./git.ts";
import { LiveView } from "./live.ts";
import { driftBetween } from "./look.ts";
import { OpenTurn } from "./open-turn.ts";
import { type ScanControls, takeOpening } from "./opening.ts";
import { loadShelf } from "./shelf.ts";
import type { Site } from "./site.ts";
import type { Base } from "./snapshot-file.ts";
import { StampChecker } from "./stamp-checker.ts";
import { reasonOf } from "./walk.ts";
import { Watcher } from "./watcher.ts";

/** One turn under observation. Whatever goes wrong is a gap in its change set, and never an error. */
export interface Observation {
  /** What changed since the session last saw the directory. */
  drift: FileChange[];
  /** Changes show late, because the system has no watches left. */
  polling: boolean;
  close(): Promise<ChangeSet>;
}

/** Observes one session's turns, one at a time. Between them it keeps its watches and its listing of the tree. */
export class Observer {
  private readonly watcher: Watcher;
  private readonly checker: StampChecker;
  private base: Base | undefined;
  private turn: OpenTurn | null = null;
  private live: LiveView | undefined;

  constructor(private readonly site: Site) {
    this.watcher = new Watcher(site.tree.root);
    this.checker = new StampChecker(site.tree.root);
  }

  /** Resolves when the opening scan is done, and the agent may write. */
  async open(
    number: number,
    onChange: (change: FileChange) => void,
    controls: ScanControls = {},
  ): Promise<Observation> {
    const { site, watcher, checker } = this;
    const { tree, storage, session } = site;
    try {
      const turn = await OpenTurn.start(storage, session, {
        turn: number,
        root: tree.root,
        head: headOf(tree.root),
      });
      this.turn = turn;
      const onFolder = watcher.add.bind(watcher);
      const opening = await takeOpening(site, {
        shelf: turn.place,
        base: this.base,
        onFolder,
        checker,
        ...controls,
      });
      checker.prepare(opening.base, [turn.place, storage.cacheOf(tree.root)]);
      watcher.keepOnly((folder) => opening.snapshot.folders.has(folder));
      const last = loadShelf(storage.lastOf(session), opening.base);
      const live = new LiveView(tree, opening, watcher, onChange);
      this.live = live;
      return {
        drift: last ? driftBetween(last, opening.snapshot) : [],
        polling: watcher.exhausted,
        close: async () => {
          live.stop();
          const { changeSet, changes, base } = await takeClosing(site, turn, opening, checker);
          this.base = base;
          live.catchUp(changes);
          return changeSet;
        },
      };
    } catch (error) {
      watcher.close();
      const reason = controls.signal?.aborted ? "the turn was stopped before it began" : reasonOf(error);
      return {
        drift: [],
        polling: false,
        close: async () => (await notObserved(site, this.turn, reason)).changeSet,
      };
    }
  }

  /** Says that files have likely changed, in case the watcher missed any. */
  nudge(): void {
    this.live?.sweepSoon();
  }

  /** For the last turn. The system takes a while to free watches, and can do that during the closing scan. */
  stopWatching(): void {
    this.watcher.close();
  }

  /** Call once the turn's change set is in the record. Until then, a crash leaves it to be closed late. */
  settle(): void {
    this.turn?.discard();
    this.turn = null;
    this.live = undefined;
  }

  close(): void {
    this.live?.stop();
    this.turn?.release();
    this.turn = null;
    this.watcher.close();
    this.checker.close();
  }
}
