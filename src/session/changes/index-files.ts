import type { Recorded } from "../../core/events.ts";
import { batches, type Db } from "../../store/store.ts";

/** PostgreSQL limits the size of an index entry, and a path's end tells the most. */
export const pathKey = (path: string): string => path.slice(-600).toWellFormed();

/** Makes the files in change events findable by path. */
export async function indexChangedFiles(tx: Db, sessionId: number, events: Recorded[]): Promise<void> {
  const rows = events.flatMap((event) =>
    event.type === "changes" || event.type === "changes.more"
      ? event.files.map(({ path, change }) => ({
          session_id: sessionId,
          path: pathKey(path),
          turn: event.turn,
          change,
          at: event.at,
        }))
      : [],
  );
  for (const batch of batches(rows))
    await tx
      .insertInto("changed_files")
      .values(batch)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
}
