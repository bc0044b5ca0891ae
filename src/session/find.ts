import type { Selectable } from "kysely";
import { MusterError } from "../core/errors.ts";
import type { SessionsTable } from "../store/schema.ts";
import { ownerOf, type Services } from "../store/services.ts";
import type { Db } from "../store/store.ts";
import { nameKey, nearNames } from "./names.ts";
import { asSeenHere, isIn } from "./places.ts";

export type Session = Selectable<SessionsTable>;

export const rolesOf = (session: Pick<Session, "roles">): string[] => JSON.parse(session.roles);

/** A caller who states no roles loses none of a session's. */
export const holdsRoles = ({ caller }: Services, session: Pick<Session, "roles">): boolean =>
  rolesOf(session).every((role) => caller.roles?.includes(role) ?? true);

export const modelsOf = (session: Pick<Session, "models">): Record<string, string> =>
  JSON.parse(session.models);

/** Every lookup starts here, so that no one else's session can be found, or even suggested. */
export const ownSessions = ({ caller, store }: Services, db: Db = store.db) =>
  db.selectFrom("sessions").where((row) => row.and(ownerOf(caller)));

export async function sessionNamed(
  services: Services,
  name: string,
  db = services.store.db,
): Promise<Session | undefined> {
  const row = await ownSessions(services, db)
    .selectAll()
    .where("name_key", "=", nameKey(name))
    .executeTakeFirst();
  return row && asSeenHere(db, services.machine, row);
}

/** If there is none, the error suggests near names, or else gives the hint `otherwise`. */
export async function findSession(
  services: Services,
  name: string,
  otherwise = "`muster sessions` lists them all.",
): Promise<Session> {
  const session = await sessionNamed(services, name);
  if (session) return session;
  const names = (await ownSessions(services).select("name").execute()).map((row) => row.name);
  const near = nearNames(name, names);
  const hint = near.length > 0 ? `Did you mean: ${near.join(", ")}?` : otherwise;
  throw new MusterError("not-found", `No session is named "${name}".`, hint);
}

export async function lastSessionIn(services: Services, checkout: string): Promise<Session> {
  const session = await ownSessions(services)
    .selectAll()
    .where((row) => isIn(row, services.machine, checkout))
    .orderBy("last_used_at", "desc")
    .limit(1)
    .executeTakeFirst();
  if (session) return asSeenHere(services.store.db, services.machine, session);
  throw new MusterError(
    "not-found",
    `No session has run in ${checkout}.`,
    "Start one with `muster chat PROMPT`, or find one elsewhere with `muster sessions`.",
  );
}
