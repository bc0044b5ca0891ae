import { randomUUID } from "node:crypto";
import type { Insertable } from "kysely";
import { MusterError } from "../core/errors.ts";
import type { SessionsTable } from "../store/schema.ts";
import { ownerOf, type Services } from "../store/services.ts";
import type { Db } from "../store/store.ts";
import type { Place } from "./checkout.ts";
import { ownSessions, type Session } from "./find.ts";
import { workspaceOf } from "./memory/workspaces.ts";
import { checkedName, nameFrom, nameKey } from "./names.ts";

/** What is not given takes its default. The lanes default to the caller's, and never change afterwards. */
export type NewSession = Place & { runtime: string } & Partial<Insertable<SessionsTable>>;

export const DEFAULT_ACCESS = "workspace-write";

export const nameTaken = (name: string): MusterError =>
  new MusterError("invalid", `A session named "${name}" already exists.`, "Choose another name.");

/** Creates a session, or gives `undefined` if the name is taken. */
export async function createSession(
  db: Db,
  services: Services,
  name: string,
  fields: NewSession,
): Promise<Session | undefined> {
  const now = Date.now();
  return db
    .insertInto("sessions")
    .values({
      uid: randomUUID(),
      machine: services.machine,
      roles: JSON.stringify(services.caller.roles ?? []),
      models: "{}",
      access: DEFAULT_ACCESS,
      context: "keep",
      fold: "balanced",
      created_at: now,
      last_used_at: now,
      ...fields,
      ...ownerOf(services.caller),
      name: checkedName(name),
      name_key: nameKey(name),
      workspace: fields.workspace ?? (await workspaceOf(db, services, fields.checkout)),
    })
    .onConflict((row) => row.columns(["tenant", "user_name", "name_key"]).doNothing())
    .returningAll()
    .executeTakeFirst();
}

/** Creates a session named after the first words of `text`, with a number if that name is taken. */
export async function createSessionAfter(
  db: Db,
  services: Services,
  text: string,
  fields: NewSession,
): Promise<Session> {
  const stem = nameFrom(services.redact(text));
  const first = await createSession(db, services, stem, fields);
  if (first) return first;
  const { namesakes } = await ownSessions(services, db)
    .select((row) => row.fn.countAll<number>().as("namesakes"))
    .where("name_key", ">=", `${nameKey(stem)}-0`)
    .where("name_key", "<=", `${nameKey(stem)}-999999999`)
    .executeTakeFirstOrThrow();
  for (let number = namesakes + 2; ; number++) {
    const session = await createSession(db, services, `${stem}-${number}`, fields);
    if (session) return session;
  }
}
