import type { Schema } from "../schema.ts";
import { HELD_DIGESTS } from "./held-digests.ts";
import { findFunction } from "./text-index.ts";

type Privilege = "select" | "insert" | "update" | "delete";

/** What a member may do with a table. The owner is held by none of it. */
export interface Rule {
  /** The rows that a member can see and change. */
  rows: string;
  /** What more must be true of a row that a member writes, and of one that a member inserts. */
  written?: string;
  inserted?: string;
  may: Privilege[];
  /** The columns that can be updated, if not all. */
  updatable?: string[];
}

const ALL: Privilege[] = ["select", "insert", "update", "delete"];

// `session_user` is the login itself, which no member can change with SET.
const my = (columns: string) => `(select ${columns} from members as me where me.login = session_user)`;
const OWN = `(tenant, user_name) = ${my("me.tenant, me.user_name")}`;
const MY_NAME = my("me.user_name");
const LANES_HELD = `tenant = ${my("me.tenant")} and (user_name is null or user_name = ${MY_NAME})
  and roles::jsonb <@ ${my("me.roles::jsonb")}`;

/** The parent's own policy decides. A foreign key alone would accept anyone's row. */
const under = (parent: string, column: string) =>
  `exists (select from ${parent} where ${parent}.id = ${column})`;
const IN_SESSION = under("sessions", "session_id");
const IN_SESSION_IF_ANY = `session_id is null or ${IN_SESSION}`;

type Table = keyof Schema | "locks" | "commits" | "event_terms" | "memory_terms";

export const RULES: Record<Table, Rule> = {
  migrations: { rows: "true", may: ["select"] },
  members: { rows: "login = session_user", may: ["select"] },
  commits: { rows: "login = session_user", may: ALL },
  locks: { rows: OWN, may: ALL },
  moved: { rows: OWN, may: ["select", "insert"] },
  workspace_keys: { rows: OWN, may: ALL },

  sessions: { rows: OWN, may: ALL },
  events: { rows: IN_SESSION, may: ["select", "insert"] },
  event_terms: { rows: under("sessions", "group_id"), may: ["select", "insert", "delete"] },
  changed_files: { rows: IN_SESSION, may: ["select", "insert"] },
  places: { rows: IN_SESSION, may: ALL },
  sightings: { rows: IN_SESSION, may: ALL },
  threads: { rows: OWN, written: IN_SESSION_IF_ANY, may: ALL },

  runs: { rows: OWN, written: IN_SESSION, may: ["select", "insert", "update"] },
  session_spend: { rows: OWN, written: IN_SESSION, may: ["select", "insert", "update"] },
  daily_spend: { rows: OWN, may: ALL },
  requests: { rows: OWN, written: IN_SESSION, may: ["select", "insert"] },

  scopes: {
    rows: LANES_HELD,
    written: `session_id is null or (user_name is not null and ${IN_SESSION})`,
    // Readers parse this column, so one member could otherwise break every other's recall.
    inserted: "jsonb_typeof(roles::jsonb) = 'array'",
    may: ALL,
    updatable: ["size", "workspace"],
  },
  memories: {
    rows: under("scopes", "scope_id"),
    written: "json_typeof(text::json) = 'string'",
    inserted: `author = ${MY_NAME}`,
    may: ALL,
    updatable: ["scope_id", "text", "digest", "revision", "pinned"],
  },
  memory_revisions: {
    rows: under("memories", "memory_id"),
    inserted: `replaced_by = ${MY_NAME} and json_typeof(text::json) = 'string'`,
    may: ["select", "insert"],
  },
  memory_terms: { rows: under("scopes", "group_id"), may: ["select", "insert", "delete"] },
};

/** Anyone who holds a memory's lanes may correct it, but not so that the new words pass for its author's. */
const SIGNED_CORRECTIONS = [
  `create or replace function check_correction() returns trigger
  language plpgsql set search_path = muster, pg_temp as $$ begin
    if row_security_active('memories') and not exists (
      select from memory_revisions
      where (memory_id, revision, text, replaced_by) = (old.id, old.revision, old.text, ${MY_NAME})
    ) then raise insufficient_privilege using message = 'a correction must be entered in the history';
    end if;
    return null;
  end $$`,
  "drop trigger if exists signed_corrections on memories",
  `create constraint trigger signed_corrections after update on memories initially deferred
    for each row when (old.text <> new.text) execute function check_correction()`,
];

export const ROUTINES = [
  findFunction("event", "sessions", OWN),
  findFunction("memory", "scopes", LANES_HELD),
  HELD_DIGESTS,
  ...SIGNED_CORRECTIONS,
];
