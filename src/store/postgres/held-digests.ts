import { sql } from "kysely";
import type { Db } from "../store.ts";

/**
 * A member who imports a colleague's export must not book its spend again, and cannot see their sessions. This
 * looks as the owner, within the login's tenant. Digests are salted, so only a holder of the record can ask.
 */
export const HELD_DIGESTS = `
  create or replace function held_digests(first_digest text, asked text[]) returns setof text
  language sql stable security definer set search_path = muster, pg_temp as $$
    select held.digest from members
    join sessions using (tenant)
    join events as start on (start.session_id, start.seq, start.digest) = (sessions.id, 1, first_digest)
    join events as held on held.session_id = sessions.id
    where members.login = session_user and held.digest = any(asked) and held.payload is not null $$`;

/** Those of `asked` that any of the tenant's copies of the record that begins with `first` holds. */
export async function heldInTenant(db: Db, first: string, asked: { digest: string }[]): Promise<string[]> {
  const digests = asked.map(({ digest }) => digest);
  const { rows } = await sql<{ digest: string }>`select held_digests(${first}, ${digests}) as digest`.execute(
    db,
  );
  return rows.map(({ digest }) => digest);
}
