import { MusterError } from "../core/errors.ts";
import type { SessionEvent } from "../core/events.ts";
import { plural } from "../core/format.ts";
import { unbook } from "../ledger/book.ts";
import { eraseSessionLane } from "../memory/erase.ts";
import { copySessionLane } from "../memory/fork.ts";
import type { Services } from "../store/services.ts";
import { keysOfGroup } from "../store/text/text-index.ts";
import { transact } from "../store/transact.ts";
import { createSession, nameTaken } from "./create.ts";
import { findSession, type Session, sessionNamed } from "./find.ts";
import { type LockOptions, withLock } from "./lock.ts";
import { accountOf, SessionLog } from "./log.ts";
import { checkedName, nameKey } from "./names.ts";
import { eventPages, rangeOfTurns } from "./read.ts";

/** A fork takes the conversation. The spend and the threads stay with the session that had them. */
const FORKED: SessionEvent["type"][] = [
  "turn.started",
  "prompt",
  "reply",
  "tool.call",
  "tool.result",
  "note",
  "turn.ended",
];

export async function renameSession(services: Services, from: string, to: string): Promise<void> {
  const name = checkedName(to);
  const session = await findSession(services, from);
  await transact(services.store.db, async (tx) => {
    const namesake = await sessionNamed(services, name, tx);
    if (namesake && namesake.id !== session.id) throw nameTaken(namesake.name);
    await tx
      .updateTable("sessions")
      .set({ name, name_key: nameKey(name) })
      .where("id", "=", session.id)
      .execute();
  });
}

/** Copies the turns up to `turn` into a new session, with the same lanes, directory and settings. */
export async function forkSession(
  services: Services,
  from: string,
  to: string,
  { turn }: { turn?: number } = {},
): Promise<void> {
  const source = await findSession(services, from);
  if (turn !== undefined) checkTurnNumber(source, turn);
  const { workspace, roles, machine, cwd, checkout, runtime, models, access, context, fold, budget_usd } =
    source;
  const fields = {
    workspace,
    roles,
    machine,
    cwd,
    checkout,
    runtime,
    models,
    access,
    context,
    fold,
    budget_usd,
  };
  await transact(services.store.db, async (tx) => {
    const fork = await createSession(tx, services, to, fields);
    if (!fork) throw nameTaken(to);
    await copySessionLane(tx, services, source.id, fork.id, turn ?? source.turns);
    const log = new SessionLog(services, fork);
    const range = await rangeOfTurns(tx, source.id, 1, turn ?? source.turns);
    for await (const page of eventPages(tx, source.id, { ...range, types: FORKED }))
      await log.appendIn(
        tx,
        page.map((event) => (event.type === "turn.ended" ? { ...event, waste: undefined } : event)),
      );
  });
}

export function checkTurnNumber(session: Session, turn: number): void {
  if (Number.isInteger(turn) && turn >= 1 && turn <= session.turns) return;
  const message = `The session "${session.name}" has no turn ${turn}.`;
  throw new MusterError("not-found", message, `It has ${plural(session.turns, "turn")}.`);
}

/** Erases a session, with its spend, its place in the index and the memories in its own lane. */
export async function deleteSession(
  services: Services,
  name: string,
  options: LockOptions = {},
): Promise<void> {
  const session = await findSession(services, name);
  const { eraseCopies } = await import("./changes/site.ts");
  const { store } = services;
  await withLock(services, session, options, () =>
    transact(store.db, async (tx) => {
      eraseCopies(services, session);
      await unbook(tx, accountOf(session));
      await eraseSessionLane(tx, store, session.id);
      await store.text.remove(tx, "event", [keysOfGroup(session.id)]);
      await tx.deleteFrom("sessions").where("id", "=", session.id).execute();
    }),
  );
  await store.text.scrub(store.db);
}
