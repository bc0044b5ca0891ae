import type { FileChange } from "../../core/changes.ts";
import type { TurnEnded } from "../../core/events.ts";
import { plural } from "../../core/format.ts";
import type { Observation, Observer } from "../../observer/observer.ts";
import type { Turn } from "../turn/state.ts";
import { changesEvent, driftText, eventsFor } from "./events.ts";

const POLLING = "The system has no file watches left, so changes show late. Receipts are not affected.";

/** Watches a chat's directory through its turns, and puts what it sees in the record. */
export class FileWatch {
  private warm: { cwd: string; observer: Observer } | undefined;
  private observation: Observation | undefined;

  /** Takes the turn's opening snapshot, unless it has one, and tells user and agent what changed meanwhile. */
  async open(turn: Turn): Promise<Observation> {
    if (this.observation) return this.observation;
    const observer = await this.observerFor(turn);
    const show = (change: FileChange) => turn.emit({ type: "file.changed", ...change });
    this.observation = await observer.open(turn.session.turns, show, {
      signal: turn.signal,
      onLongScan: (files) =>
        turn.emit({
          type: "notice",
          text: `Reading ${plural(files, "file")}, so that this turn can be undone.`,
        }),
    });
    const { drift, polling } = this.observation;
    if (polling) await turn.notify(POLLING);
    if (drift.length > 0) {
      const text = driftText(drift);
      await turn.notify(text);
      await turn.record({ type: "note", text });
    }
    return this.observation;
  }

  /** A step has ended, and may have changed more than the system reported. */
  nudge(): void {
    this.warm?.observer.nudge();
  }

  /** Commits the turn's changes together with its ending, and gives the digest of their receipt. */
  async end(turn: Turn, ended: TurnEnded): Promise<string> {
    const observation = await this.open(turn);
    if (turn.isLast) this.warm?.observer.stopWatching();
    const changeSet = await observation.close();
    await turn.log.append([...eventsFor(changeSet), ended]);
    this.observation = undefined;
    this.warm?.observer.settle();
    turn.emit(changesEvent(changeSet));
    return changeSet.receipt;
  }

  close(): void {
    this.warm?.observer.close();
    this.warm = undefined;
    this.observation = undefined;
  }

  private async observerFor({ services, session }: Turn): Promise<Observer> {
    if (this.warm?.cwd === session.cwd) return this.warm.observer;
    this.close();
    // Loaded only now, while the runtime boots.
    const [{ Observer }, { siteFor }] = await Promise.all([
      import("../../observer/observer.ts"),
      import("./site.ts"),
    ]);
    this.warm = { cwd: session.cwd, observer: new Observer(siteFor(services, session)) };
    return this.warm.observer;
  }
}
