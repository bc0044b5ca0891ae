import { setTimeout as sleep } from "node:timers/promises";
import type { IsolationLevel } from "kysely";
import { MusterError } from "../core/errors.ts";
import type { Db } from "./store.ts";

const ATTEMPTS = 40;

/** The transaction has certainly not committed, for a reason that may well pass. */
export class RolledBack extends MusterError {
  constructor(cause: string) {
    super("failed", `${cause}, so the last step was not saved.`, "Run the command again.");
  }
}

const undoings = new WeakMap<Db, (() => void)[]>();

/** Has `undo` take back a change to an object, should `transact` fail to commit the rows that it mirrors. */
export function onRollback(tx: Db, undo: () => void): void {
  undoings.get(tx)?.unshift(undo);
}

/**
 * Commits what `work` writes exactly once. After a lost connection or a lost race, `work` runs again, so it
 * must leave nothing outside the database changed, except through `onRollback`.
 */
export function transact<Result>(
  db: Db,
  work: (tx: Db) => Promise<Result>,
  isolation: IsolationLevel = "serializable",
): Promise<Result> {
  return untilCommitted(async () => {
    const undos: (() => void)[] = [];
    try {
      return await db
        .transaction()
        .setIsolationLevel(isolation)
        .execute((tx) => {
          undoings.set(tx, undos);
          return work(tx);
        });
    } catch (error) {
      for (const undo of undos) undo();
      throw error;
    }
  });
}

export async function untilCommitted<Result>(attempt: () => Promise<Result>): Promise<Result> {
  for (let attempts = 1; ; attempts++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof RolledBack) || attempts === ATTEMPTS) throw error;
      await sleep(Math.random() * 10 * attempts);
    }
  }
}
