import type { ChangedFile } from "../../core/changes.ts";
import { MusterError } from "../../core/errors.ts";
import { receiptOf } from "../../observer/receipt.ts";
import type { Services } from "../../store/services.ts";
import { findSession, type Session } from "../find.ts";
import { isRunning, withLock } from "../lock.ts";
import { checkTurnNumber } from "../manage.ts";
import { rangeOfTurns, readEvents } from "../read.ts";
import { closeKilledTurn } from "../recover.ts";
import type { TurnChanges, WhichTurn } from "./types.ts";

/** The session, with a turn left open only if that turn is running, or comes after the `turn` to be read. */
export async function settledSession(services: Services, name: string, turn?: number): Promise<Session> {
  const session = await findSession(services, name);
  if (turn !== undefined && turn < session.turns) return session;
  if (!session.open_turn || (await isRunning(services, session))) return session;
  return withLock(services, session, { wait: false }, async (log) => {
    await closeKilledTurn(log);
    return log.session;
  });
}

export async function recordedChanges(
  services: Services,
  session: Session,
  turn = session.turns || 1,
): Promise<TurnChanges> {
  const { db } = services.store;
  checkTurnNumber(session, turn);
  const range = await rangeOfTurns(db, session.id, turn, turn);
  const more: ChangedFile[][] = [];
  for (const event of await readEvents(db, session.id, { ...range, types: ["changes", "changes.more"] })) {
    if (event.type === "changes.more") more.push(event.files);
    if (event.type !== "changes") continue;
    const { type, seq, at, ...changeSet } = event;
    return { session: session.name, ...changeSet, files: event.files.concat(...more) };
  }
  const which = `Turn ${turn} of "${session.name}"`;
  if (session.open_turn && turn === session.turns)
    throw new MusterError("busy", `${which} is still running.`, "Try again when it has ended.");
  throw new MusterError(
    "not-found",
    `${which} has no record of file changes.`,
    "Muster observes the turns that it runs, and not those that were adopted or copied by a fork.",
  );
}

export async function listChanges(
  services: Services,
  name: string,
  { turn }: WhichTurn = {},
): Promise<TurnChanges> {
  return recordedChanges(services, await settledSession(services, name, turn), turn);
}

export async function receiptFor(services: Services, name: string, options?: WhichTurn): Promise<string> {
  return receiptOf(await listChanges(services, name, options));
}
