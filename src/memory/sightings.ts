import type { SightingsTable } from "../store/memory-schema.ts";
import { batches, type Db } from "../store/store.ts";
import type { Held } from "./lanes.ts";
import type { Stored } from "./read.ts";
import type { Scope } from "./scopes.ts";

/** A session's live thread on one runtime and machine; for a runtime without threads, its conversation. */
export type Viewer = Pick<SightingsTable, "session_id" | "machine" | "runtime">;

const KEY = ["session_id", "machine", "runtime", "kind", "name"] as const;

/**
 * Notes that a thread may have seen these memories, and whatever these roles open. `turn` is given once it
 * is certain that a recall put the memories in view, so that they are not sent again.
 */
export async function noteSightings(
  db: Db,
  viewer: Viewer,
  { memories = [], roles = [], turn = null }: { memories?: Stored[]; roles?: string[]; turn?: number | null },
): Promise<void> {
  const rows: SightingsTable[] = [
    ...memories.map(({ uid, revision }) => ({
      ...viewer,
      kind: "memory" as const,
      name: uid,
      revision,
      in_view_since: turn,
    })),
    ...roles.map((name) => ({ ...viewer, kind: "role" as const, name, revision: 0, in_view_since: null })),
  ];
  for (const batch of batches(rows))
    await db
      .insertInto("sightings")
      .values(batch)
      .onConflict((row) =>
        turn === null
          ? row.doNothing()
          : row.columns(KEY).doUpdateSet((next) => ({ in_view_since: next.ref("excluded.in_view_since") })),
      )
      .execute();
}

/** The memories that the thread has before it, each with the turn that brought it. */
export async function inView(db: Db, viewer: Viewer): Promise<Map<string, number>> {
  const rows = await db
    .selectFrom("sightings")
    .select(["name", "in_view_since"])
    .where((row) => row.and(viewer))
    .where("in_view_since", "is not", null)
    .execute();
  return new Map(rows.map((row) => [row.name, row.in_view_since ?? 0]));
}

/** A compaction or a fold has dropped recalls. A summary may still echo them, so they stay sighted. */
export async function outOfView(
  db: Db,
  which: Partial<SightingsTable> & { session_id: number },
): Promise<void> {
  await db
    .updateTable("sightings")
    .set({ in_view_since: null })
    .where((row) => row.and(which))
    .execute();
}

/** A new thread has seen nothing. */
export async function clearSightings(db: Db, viewer: Viewer): Promise<void> {
  await db
    .deleteFrom("sightings")
    .where((row) => row.and(viewer))
    .execute();
}

/** Why the thread knows something that the session may no longer see, or `null` if it does not. */
export async function withdrawal(
  db: Db,
  viewer: Viewer,
  held: Held,
  scopes: Scope[],
): Promise<string | null> {
  // Neither database takes an empty list, and no role or scope has these placeholders.
  const roles = ["", ...held.roles];
  const scopeIds = [0, ...scopes.map(({ id }) => id)];
  const stale = await db
    .selectFrom("sightings")
    .leftJoin("memories", "memories.uid", "sightings.name")
    .select(["kind", "name", "scope_id"])
    .where((row) =>
      row.and({
        "sightings.session_id": viewer.session_id,
        machine: viewer.machine,
        runtime: viewer.runtime,
      }),
    )
    .where((row) =>
      row.or([
        row("kind", "=", "role").and("name", "not in", roles),
        row("kind", "=", "memory").and(
          row.or([
            row("scope_id", "is", null),
            row("scope_id", "not in", scopeIds),
            row("memories.revision", "!=", row.ref("sightings.revision")),
          ]),
        ),
      ]),
    )
    .orderBy("kind", "desc")
    .limit(1)
    .executeTakeFirst();
  if (!stale) return null;
  if (stale.kind === "role") return `the session no longer holds the role "${stale.name}"`;
  const corrected = stale.scope_id !== null && scopeIds.includes(stale.scope_id);
  return `a memory that the agent had seen has been ${corrected ? "corrected" : "forgotten or moved"}`;
}
