import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { realPath, upFrom } from "../../core/paths.ts";
import type { Services } from "../../store/services.ts";
import type { Db } from "../../store/store.ts";
import { findSession, holdsRoles, ownSessions, type Session } from "../find.ts";
import { cwdOn } from "../places.ts";
import { rangeOfTurns, readEvents } from "../read.ts";
import { pathKey } from "./index-files.ts";
import type { FileHistoryEntry } from "./types.ts";

const ENTRIES = 20;

export async function historyOf(
  services: Services,
  typed: string,
  { session, limit = ENTRIES }: { session?: string; limit?: number } = {},
): Promise<FileHistoryEntry[]> {
  const { db } = services.store;
  const path = resolve(services.cwd, typed);
  // A link has a history of its own, so only the folders are resolved.
  const folder = realPath(dirname(path));
  const file = join(folder, basename(path));
  const seenFrom = (cwd: string) => relative(cwd, file).replaceAll(sep, "/");
  const only = session === undefined ? undefined : await findSession(services, session);
  const placedHere = ownSessions(services).select((row) => [
    "id",
    "name",
    "roles",
    cwdOn(row, services.machine).as("cwd"),
  ]);
  const rows = await db
    .selectFrom(placedHere.as("sessions"))
    .innerJoin("changed_files", "changed_files.session_id", "sessions.id")
    .select(["sessions.id", "name", "roles", "cwd", "turn", "change", "at"])
    .$if(only !== undefined, (query) => query.where("sessions.id", "=", only?.id ?? 0))
    .where("path", "in", ["", ...upFrom(folder).map((cwd) => pathKey(seenFrom(cwd)))])
    .where((row) => row.or(upFrom(folder).map((cwd) => row.and({ cwd, path: pathKey(seenFrom(cwd)) }))))
    .orderBy("at", "desc")
    .orderBy("turn", "desc")
    .execute();

  const entries: FileHistoryEntry[] = [];
  const open = rows.filter((row) => holdsRoles(services, row));
  for (const { id, name, cwd, turn, change, at } of open.slice(0, limit)) {
    const [asked] = await readEvents(db, id, {
      ...(await rangeOfTurns(db, id, turn, turn)),
      types: ["prompt"],
    });
    const prompt = asked?.type === "prompt" ? asked.text : "";
    entries.push({
      session: name,
      turn,
      path: seenFrom(cwd),
      change,
      at: new Date(at).toISOString(),
      prompt,
    });
  }
  return entries;
}

export async function lastChangingTurn(db: Db, { id }: Session): Promise<number | undefined> {
  const rows = db.selectFrom("changed_files").select("turn").where("session_id", "=", id);
  return (await rows.orderBy("turn", "desc").limit(1).executeTakeFirst())?.turn;
}
