import type { Services } from "../store/services.ts";
import type { Db, Store } from "../store/store.ts";
import { keysOfGroup } from "../store/text/text-index.ts";
import { transact } from "../store/transact.ts";
import type { Stored } from "./read.ts";
import { resize, scopesOfSession } from "./scopes.ts";
import { keyRangeOf } from "./write.ts";

/** Erases a memory, its history, and the copies that forks of its session were given. */
export async function eraseMemory({ store, caller }: Services, memory: Stored): Promise<void> {
  const first = memory.copy_of ?? memory.uid;
  await transact(store.db, async (tx) => {
    const inOwnSessions = tx
      .selectFrom("scopes")
      .select("id")
      .where((row) => row.and({ tenant: caller.tenant, user_name: caller.user }))
      .where("session_id", "is not", null);
    const erased = await tx
      .deleteFrom("memories")
      .where((row) => row.or({ id: memory.id, uid: first, copy_of: first }))
      .where((row) => row("id", "=", memory.id).or("scope_id", "in", inOwnSessions))
      .returning(["id", "scope_id"])
      .execute();
    await store.text.remove(tx, "memory", erased.map(keyRangeOf));
    for (const { scope_id } of erased) await resize(tx, scope_id, -1);
  });
  await store.text.scrub(store.db);
}

/** Erases the memories in a session's own lane. Those that were promoted out of it stay. */
export async function eraseSessionLane(tx: Db, store: Store, sessionId: number): Promise<void> {
  const scopes = await scopesOfSession(tx, sessionId);
  await store.text.remove(
    tx,
    "memory",
    scopes.map(({ id }) => keysOfGroup(id)),
  );
  await tx.deleteFrom("scopes").where("session_id", "=", sessionId).execute();
}
