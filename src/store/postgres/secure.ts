import { sql } from "kysely";
import { escapeIdentifier } from "pg";
import type { Db } from "../store.ts";
import { SCHEMA } from "./backend.ts";
import { ROUTINES, RULES, type Rule } from "./rules.ts";

interface Column {
  table: string;
  name: string;
  generated: boolean;
  followsLocale: boolean;
}

export const runAll = (tx: Db, statements: string[]) => sql.raw(statements.join(";\n")).execute(tx);

async function columnsIn(tx: Db): Promise<Column[]> {
  const { rows } = await sql<Column>`
    select table_name as table, column_name as name, is_identity = 'YES' as generated,
      data_type = 'text' and collation_name is null as "followsLocale"
    from information_schema.columns where table_schema = ${SCHEMA}`.execute(tx);
  return rows;
}

/** Policies stand in the way of changes to the columns that they name, so they go before a migration. */
export async function dropPolicies(tx: Db): Promise<void> {
  const { rows } = await sql<{ statement: string }>`
    select format('drop policy %I on %I', policyname, tablename) as statement
    from pg_policies where schemaname = ${SCHEMA}`.execute(tx);
  await runAll(tx, ["select", ...rows.map(({ statement }) => statement)]);
}

/** Puts every table under its rule. One that has none is closed to members. */
export async function secure(tx: Db): Promise<void> {
  const columns = await columnsIn(tx);
  await runAll(tx, [
    // Text must sort by its bytes, as in SQLite, whatever the database's locale.
    ...columns
      .filter(({ followsLocale }) => followsLocale)
      .map(({ table, name }) => `alter table ${table} alter "${name}" type text collate "C"`),
    ...[...new Set(columns.map(({ table }) => `alter table ${table} enable row level security`))],
    ...Object.entries(RULES).flatMap(([table, rule]) => policiesOf(table, rule)),
    ...ROUTINES,
    // The database may give new objects to everyone by default, and TRUNCATE heeds no policy.
    ...revocations("public"),
  ]);
}

function policiesOf(table: string, { rows, written = "true", inserted }: Rule): string[] {
  return [
    `create policy members on ${table} using (${rows}) with check ((${rows}) and (${written}))`,
    ...(inserted
      ? [`create policy inserts on ${table} as restrictive for insert with check (${inserted})`]
      : []),
  ];
}

const revocations = (role: string) => [
  ...["tables", "sequences", "functions"].map(
    (kind) => `revoke all on all ${kind} in schema ${SCHEMA} from ${role}`,
  ),
  `revoke all on schema ${SCHEMA} from ${role}`,
];

export async function revokeAccess(tx: Db, login: string): Promise<void> {
  await runAll(tx, revocations(escapeIdentifier(login)));
}

/** Gives a login what the rules allow, and nothing more. No member chooses an id, which another may be due. */
export async function grantAccess(tx: Db, login: string): Promise<void> {
  const role = escapeIdentifier(login);
  const columns = (await columnsIn(tx)).filter(({ generated }) => !generated);
  const grants = Object.entries(RULES).map(([table, { may, updatable }]) => {
    const all = columns.filter((column) => column.table === table).map(({ name }) => `"${name}"`);
    const limits = { select: "", delete: "", insert: `(${all})`, update: `(${updatable ?? all})` };
    return `grant ${may.map((privilege) => `${privilege} ${limits[privilege]}`)} on ${table} to ${role}`;
  });
  await runAll(tx, [
    ...revocations(role),
    `grant usage on schema ${SCHEMA} to ${role}`,
    `grant execute on all functions in schema ${SCHEMA} to ${role}`,
    ...grants,
  ]);
}
