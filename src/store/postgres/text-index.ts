import { sql } from "kysely";
import { batches } from "../store.ts";
import { type Corpus, ITEM_BITS, type TextIndex } from "../text/text-index.ts";

const tableOf = (corpus: Corpus) => sql.table(`${corpus}_terms`);

/**
 * Under row-level security the planner may not use the index of terms, because its operators are not
 * leakproof. So this function searches as the owner, after cutting the groups down to those that `visible`,
 * the policy of their own table, lets the login see.
 *
 * Two things keep it quick. The planner is told what comparing arrays really costs, or it reads the table
 * backwards for words that the index finds sooner. And it is not shown a long list of groups, each of which
 * it would weigh anew for every word.
 */
export const findFunction = (corpus: Corpus, groups: string, visible: string): string => `
  create or replace function find_${corpus}_terms(asked bigint[], filters json) returns setof json
  language plpgsql stable security definer set search_path = muster, pg_temp set cpu_operator_cost = 0.03 as $$
  declare
    allowed bigint[] := array(
      select id from ${groups}
      where id = any(asked) and (pg_has_role(session_user, current_user, 'usage') or ${visible})
      order by id);
    filter record;
    keys json;
  begin
    for filter in
      select "all" as every, "any" as one, "limit" as most
      from json_to_recordset(filters) as f("all" text[], "any" text[], "limit" int)
    loop
      execute format(
        'select coalesce(json_agg(key), ''[]'') from (
          select key from ${corpus}_terms where key >= $1 and key < $2 and %s %s %s
          order by key desc limit $6) as found',
        case when cardinality(allowed) < 100 then 'group_id = any($3)'
          else '(group_id in (select unnest($3))) is true' end,
        case when filter.every <> '{}' then 'and terms @> $4' end,
        case when filter.one <> '{}' then 'and terms && $5' end)
      into keys
      using allowed[1] << ${ITEM_BITS}, (allowed[cardinality(allowed)] + 1) << ${ITEM_BITS}, allowed,
        filter.every, filter.one, filter.most;
      return next keys;
    end loop;
  end $$`;

export const postgresText: TextIndex = {
  async add(tx, corpus, documents) {
    for (const batch of batches(documents, 2000)) {
      const [keys, terms] = [batch.map(({ key }) => key), batch.map(({ terms }) => terms)];
      await sql`insert into ${tableOf(corpus)}
        select key, key >> ${sql.lit(ITEM_BITS)}, string_to_array(terms, ' ')
        from unnest(${keys}::bigint[], ${terms}::text[]) as documents (key, terms)`.execute(tx);
    }
  },

  async remove(tx, corpus, ranges) {
    for (const [from, to] of ranges)
      await sql`delete from ${tableOf(corpus)} where key between ${from} and ${to}`.execute(tx);
  },

  async find(db, corpus, groups, filters) {
    if (filters.length === 0) return [];
    const { rows } = await sql<{ keys: number[] }>`
      select ${sql.raw(`find_${corpus}_terms`)}(${groups}, ${JSON.stringify(filters)}) as keys`.execute(db);
    return rows.map(({ keys }) => keys);
  },

  /** The server's files, log and backups are out of a member's reach, and its own vacuum reuses the space. */
  async scrub() {},
};
