import type { SessionLog } from "./log.ts";

/** Closes the turn that a killed writer left open, if there is one, and says whether there was. */
export async function closeKilledTurn(log: SessionLog): Promise<boolean> {
  const { open_turn, runtime, last_used_at } = log.session;
  if (!open_turn) return false;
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
