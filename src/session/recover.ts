import { sweepPlaceholders } from "../runtimes/access/placeholders.ts";
import type { SessionLog } from "./log.ts";
import { rangeOfTurns, readEvents } from "./read.ts";

/** Closes the turn that a killed writer left open, if there is one, and says whether there was. */
export async function closeKilledTurn(log: SessionLog): Promise<boolean> {
  const { open_turn, runtime, last_used_at } = log.session;
  if (!open_turn) return false;
  await tidyWorkspace(log);
  const error = { kind: "killed", message: "Muster was stopped before the turn ended." } as const;
  const { endKilledTurn } = await import("./changes/late.ts");
  await endKilledTurn(log, {
    type: "turn.ended",
    status: "interrupted",
    runtime,
    model: null,
    error,
    at: last_used_at,
  });
  return true;
}

async function tidyWorkspace({ services: { store }, session }: SessionLog): Promise<void> {
  const { from } = await rangeOfTurns(store.db, session.id, session.turns, session.turns);
  const [started] = await readEvents(store.db, session.id, { from, to: from });
  if (started) sweepPlaceholders(session.cwd, started.at);
}
