import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { MusterError } from "../../core/errors.ts";
import { batches } from "../store.ts";
import { type Corpus, type Filter, ITEM_BITS, keysOfGroup, type TextIndex } from "./text-index.ts";

const SCRUB_LIMIT_MS = 30_000;

const tableOf = (corpus: Corpus) => sql.table(`${corpus}_terms`);

// Numbers are bound as reals, and FTS5 seeks only on integers.
const between = (from: number, to: number) =>
  sql`rowid between cast(${from} as integer) and cast(${to} as integer)`;

/** Every query builds its list anew, so this names whichever are fewer: the groups, or the gaps between them. */
function within(groups: number[]) {
  const first = groups.reduce((a, b) => Math.min(a, b));
  const last = groups.reduce((a, b) => Math.max(a, b));
  const span = last - first + 1;
  const inRange = between(keysOfGroup(first)[0], keysOfGroup(last)[1]);
  const isAmong = (ids: number[]) =>
    sql`(rowid >> ${sql.lit(ITEM_BITS)} in (select value from json_each(${JSON.stringify(ids)})))`;
  if (span >= 2 * groups.length) return sql`${inRange} and ${isAmong(groups)}`;
  const wanted = new Set(groups);
  const gaps = Array.from({ length: span }, (_, index) => first + index).filter((id) => !wanted.has(id));
  return sql`${inRange} and not ${isAmong(gaps)}`;
}

function matchOf({ all, any }: Filter): string {
  const quoted = (terms: string[]) => terms.map((term) => `"${term}"`);
  return [...quoted(all), ...(any.length > 0 ? [`(${quoted(any).join(" OR ")})`] : [])].join(" AND ");
}

export const fts5: TextIndex = {
  async add(tx, corpus, documents) {
    // One statement for any number of rows: each prepared one holds on to the text that it was last given.
    for (const batch of batches(documents, 2000)) {
      const rows = JSON.stringify(Object.fromEntries(batch.map(({ key, terms }) => [key, terms])));
      await sql`insert into ${tableOf(corpus)} (rowid, terms)
        select cast(key as integer), value from json_each(${rows})`.execute(tx);
    }
  },

  async remove(tx, corpus, ranges) {
    if (ranges.length === 0) return;
    const table = tableOf(corpus);
    for (const range of ranges) await sql`delete from ${table} where ${between(...range)}`.execute(tx);
    // A deletion only marks the document. Its terms go when the index is rewritten.
    await sql`insert into ${table} (${table}) values ('optimize')`.execute(tx);
  },

  async find(db, corpus, groups, filters) {
    const table = tableOf(corpus);
    const inGroups = within(groups);
    const found: number[][] = [];
    for (const filter of filters) {
      const match = matchOf(filter);
      const where = match ? sql`${table} match ${match} and ${inGroups}` : inGroups;
      // One JSON value crosses from SQLite many times faster than a row for each key.
      const { rows } = await sql<{ keys: string }>`select json_group_array(key) as keys from (
        select rowid as key from ${table} where ${where} order by rowid desc limit ${filter.limit}
      )`.execute(db);
      found.push(JSON.parse(rows[0]?.keys ?? "[]"));
    }
    return found;
  },

  /**
   * `secure_delete` zeroes a row where it stands, but not the stale copy that moving it between pages can
   * leave. Only rewriting the file clears those, and the old pages last until the log is applied and cut.
   */
  async scrub(db) {
    await sql`vacuum`.execute(db);
    for (const deadline = Date.now() + SCRUB_LIMIT_MS; Date.now() < deadline; await sleep(20)) {
      const { rows } = await sql<{ busy: number }>`pragma wal_checkpoint(truncate)`.execute(db);
      if (rows[0]?.busy === 0) return;
    }
    throw new MusterError(
      "busy",
      "It is deleted, but another program is reading the database, so its log still holds a copy.",
      "Close that program. The copy goes when the last Muster exits.",
    );
  },
};
