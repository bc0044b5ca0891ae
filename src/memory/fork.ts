import type { Services } from "../store/services.ts";
import type { Db } from "../store/store.ts";
import { scopeFor, scopesOfSession } from "./scopes.ts";
import { insertMemories } from "./write.ts";

/** Gives a fork its own copy of what was in its source's lane by the end of `turn`. */
export async function copySessionLane(
  tx: Db,
  services: Services,
  from: number,
  to: number,
  turn: number,
): Promise<void> {
  for (const { id, lanes } of await scopesOfSession(tx, from)) {
    const rows = await tx
      .selectFrom("memories")
      .select(["uid", "text", "origin", "pinned", "session_id", "turn", "created_at", "copy_of"])
      .where("scope_id", "=", id)
      .where((row) => row("turn", "is", null).or("turn", "<=", turn))
      .orderBy("id")
      .execute();
    const copies = rows.map(({ uid, ...row }) => ({
      ...row,
      text: JSON.parse(row.text),
      copy_of: row.copy_of ?? uid,
    }));
    await insertMemories(tx, services, await scopeFor(tx, { ...lanes, session: to }), copies);
  }
}
