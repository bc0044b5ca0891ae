import { join, relative } from "node:path";
import type { ExpressionBuilder } from "kysely";
import { MusterError } from "../core/errors.ts";
import { shellWord } from "../core/shell.ts";
import type { Schema } from "../store/schema.ts";
import type { Services } from "../store/services.ts";
import type { Db } from "../store/store.ts";
import { isDirectory, type Place, placeOf } from "./checkout.ts";
import { hasNetworkRemote, workspaceOf } from "./memory/workspaces.ts";

/**
 * A session's row has its directory on the machine that made it, and `places` has the others. Until it has
 * run on a machine, it is taken to have the same path there.
 */
type Placed = Place & { id: number; machine: string };

/** The session with this machine's directory. Its `machine` stays another's if it has never run here. */
export async function asSeenHere<Row extends Placed>(db: Db, machine: string, session: Row): Promise<Row> {
  if (session.machine === machine) return session;
  const place = await db
    .selectFrom("places")
    .select(["machine", "cwd", "checkout"])
    .where((row) => row.and({ session_id: session.id, machine }))
    .executeTakeFirst();
  return { ...session, ...place };
}

type Sessions = ExpressionBuilder<Schema, "sessions">;

const placesOn = (row: Sessions, machine: string) =>
  row.selectFrom("places").where("places.machine", "=", machine);

/** The directory of a row of `sessions` on `machine`. */
export const cwdOn = (row: Sessions, machine: string) =>
  row.fn.coalesce(
    placesOn(row, machine).select("places.cwd").whereRef("places.session_id", "=", "sessions.id"),
    "sessions.cwd",
  );

/** Whether a row of `sessions` belongs to `checkout` on `machine`. */
export function isIn(row: Sessions, machine: string, checkout: string) {
  const placed = placesOn(row, machine).select("places.session_id");
  return row.or([
    row("sessions.checkout", "=", checkout).and("sessions.id", "not in", placed),
    row("sessions.id", "in", placed.where("places.checkout", "=", checkout)),
  ]);
}

/** Sets the session's directory on this machine, and on no other. */
export async function storePlace({ store, machine }: Services, id: number, place: Place): Promise<void> {
  const own = store.db.updateTable("sessions").set(place);
  const { numUpdatedRows } = await own.where((row) => row.and({ id, machine })).executeTakeFirst();
  if (numUpdatedRows > 0n) return;
  await store.db
    .insertInto("places")
    .values({ session_id: id, machine, ...place })
    .onConflict((row) => row.columns(["session_id", "machine"]).doUpdateSet(place))
    .execute();
}

/** Where a session from another machine goes on: at the same path, or else in the clone that Muster runs in. */
export async function firstPlaceHere(
  services: Services,
  session: Placed & { name: string; workspace: string },
): Promise<Place> {
  const isItsProject = async ({ checkout }: Place) =>
    (await workspaceOf(services.store.db, services, checkout)) === session.workspace;
  if (isDirectory(session.cwd)) {
    const same = placeOf(session.cwd);
    // Only a remote can show that a folder on another machine holds another project.
    if (!hasNetworkRemote(same.checkout) || (await isItsProject(same))) return same;
  }
  const here = placeOf(services.cwd);
  const inClone = join(here.checkout, relative(session.checkout, session.cwd));
  if (isDirectory(inClone) && (await isItsProject(here))) return placeOf(inClone);
  throw new MusterError(
    "invalid",
    `The session "${session.name}" ran in ${session.cwd} on another machine, and its project is not there on this one.`,
    `Say where it is: muster chat -c ${shellWord(session.name)} --cwd DIR`,
  );
}
