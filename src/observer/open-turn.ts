import { existsSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import { setTimeout } from "node:timers/promises";
import { MusterError } from "../core/errors.ts";
import { OWNER_ONLY, remove, unlessMissing } from "./disk.ts";
import { fileFormat } from "./snapshot-file.ts";
import type { Storage } from "./storage.ts";

export interface TurnFacts {
  turn: number;
  root: string;
  head: string | null;
  /** Set for an undo. With it, the open turn's directory is the journal from which a crashed undo is finished. */
  undoes?: number;
}

const FACTS = "turn";
const OVERLAPPED = "overlapped";
const factsFile = fileFormat<TurnFacts>("turn/1");

const contains = (outer: string, inner: string) => join(inner, sep).startsWith(join(outer, sep));

/** Others take the lock for an instant, to learn whether its holder is alive. */
async function lock(storage: Storage, session: string): Promise<() => void> {
  for (let attempt = 0; attempt < 200; attempt++) {
    const release = storage.lockOpenTurn(session);
    if (release) return release;
    await setTimeout(5);
  }
  throw new MusterError("busy", "another process is observing this session");
}

/** A turn's working directory. It outlives a killed process, so that the turn can be closed later. */
export class OpenTurn {
  private constructor(
    readonly place: string,
    readonly facts: TurnFacts,
    private unlock: (() => void) | undefined,
  ) {}

  static async start(storage: Storage, session: string, facts: TurnFacts): Promise<OpenTurn> {
    const place = storage.openTurnOf(session);
    remove(place);
    // An undo that died before it was recorded may have left its journal under this turn's number.
    remove(storage.bundleOf(session, facts.turn));
    const turn = new OpenTurn(place, facts, await lock(storage, session));
    factsFile.write(join(place, FACTS), facts);
    // Each turn announces itself before it looks for others, so of any two at least one sees both.
    for (const other of storage.sessionsWithOpenTurns()) {
      const theirs = other !== session && OpenTurn.factsOf(storage, other);
      if (!theirs || !(contains(theirs.root, facts.root) || contains(facts.root, theirs.root))) continue;
      if (!storage.isRunning(other)) continue;
      for (const folder of [place, storage.openTurnOf(other)])
        unlessMissing(() => writeFileSync(join(folder, OVERLAPPED), "", OWNER_ONLY));
    }
    return turn;
  }

  static factsOf(storage: Storage, session: string): TurnFacts | null {
    return factsFile.read(join(storage.openTurnOf(session), FACTS));
  }

  /** Takes over the turn that a dead process left open, if there is one. */
  static async resume(storage: Storage, session: string): Promise<OpenTurn | null> {
    const facts = OpenTurn.factsOf(storage, session);
    return facts && new OpenTurn(storage.openTurnOf(session), facts, await lock(storage, session));
  }

  get overlapped(): boolean {
    return existsSync(join(this.place, OVERLAPPED));
  }

  /** Lets go of the turn, and leaves it to be closed late. */
  release(): void {
    this.unlock?.();
    this.unlock = undefined;
  }

  /** Call once the turn's changes are in the record. */
  discard(): void {
    remove(join(this.place, FACTS));
    this.release();
    remove(this.place);
  }
}
