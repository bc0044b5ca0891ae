import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { MusterError } from "../core/errors.ts";
import type { Services } from "../store/services.ts";
import type { Session } from "./find.ts";
import { SessionLog, takenOver } from "./log.ts";
import { asSeenHere } from "./places.ts";

const POLL_MS = 50;
/** Long enough for an idle chat to notice that it is wanted, and let go. */
const IDLE_HOLDER_GRACE_MS = 3000;

export interface LockOptions {
  wait?: boolean;
  signal?: AbortSignal;
  /** Called once, with a sentence that says whom the caller waits for. */
  onWait?(text: string): void;
}

/** The right to append to one session. */
export interface SessionLock {
  /** The record as it stands now. */
  log(): Promise<SessionLog>;
  isWanted(): Promise<boolean>;
  release(): Promise<void>;
}

const lockName = (session: Pick<Session, "id">): string => `session-${session.id}`;

export async function lockSession(
  services: Services,
  session: Session,
  options: LockOptions = {},
): Promise<SessionLock> {
  const { db } = services.store;
  const release = await acquire(services, session, options);
  const writer = `${randomUUID()} process ${process.pid} on ${hostname()}`;
  let claimed = false;
  return {
    release,
    async log() {
      const update = db.updateTable("sessions").set({ writer, wanted: 0 }).where("id", "=", session.id);
      // A lock can be lost with a connection, and then the session must not be taken back from its new writer.
      const current = await (claimed ? update.where("writer", "=", writer) : update)
        .returningAll()
        .executeTakeFirst();
      if (!current && claimed) throw takenOver(session);
      if (!current) throw new MusterError("not-found", `The session "${session.name}" has been deleted.`);
      claimed = true;
      return new SessionLog(services, await asSeenHere(db, services.machine, current));
    },
    async isWanted() {
      const row = await db
        .selectFrom("sessions")
        .select(["wanted", "writer"])
        .where("id", "=", session.id)
        .execute();
      return row[0]?.wanted !== 0 || (claimed && row[0].writer !== writer);
    },
  };
}

/** Runs `work` as the session's only writer. */
export async function withLock<Result>(
  services: Services,
  session: Session,
  options: LockOptions,
  work: (log: SessionLog) => Promise<Result>,
): Promise<Result> {
  const lock = await lockSession(services, session, options);
  try {
    return await work(await lock.log());
  } finally {
    await lock.release();
  }
}

async function acquire({ store }: Services, session: Session, { wait = true, signal, onWait }: LockOptions) {
  const graceEnds = Date.now() + IDLE_HOLDER_GRACE_MS;
  for (let told = false; ; await sleep(POLL_MS)) {
    const release = await store.tryLock(lockName(session));
    if (release) return release;
    if (signal?.aborted) throw new MusterError("interrupted", "Interrupted while waiting. Nothing was sent.");
    const update = store.db.updateTable("sessions").set({ wanted: 1 }).where("id", "=", session.id);
    const held = await update.returning(["writer", "open_turn"]).executeTakeFirst();
    if (!held?.open_turn && Date.now() < graceEnds) continue;
    const inUse = `The session "${session.name}" is in use by ${held?.writer?.replace(/^\S+ /, "") ?? "another process"}.`;
    if (!wait) throw new MusterError("busy", inUse, "Try again when its turn has ended.");
    if (!told) onWait?.(`${inUse} Waiting for it to finish.`);
    told = true;
  }
}

/** Tells a turn that is running from one whose writer was killed. */
export async function isRunning(
  { store }: Services,
  session: Pick<Session, "id" | "open_turn">,
): Promise<boolean> {
  if (!session.open_turn) return false;
  const release = await store.tryLock(lockName(session));
  await release?.();
  return release === null;
}
