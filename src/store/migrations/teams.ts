import type { Migration } from "./migration.ts";

/** A short list of pending terms keeps both an append and a search quick. */
const termsTable = (name: string, groups: string) => [
  `create table ${name} (
    key bigint primary key,
    group_id bigint not null references ${groups} on delete cascade check (group_id = key >> 28),
    terms text[] collate "C" not null
  )`,
  `create index ${name}_by_group on ${name} (group_id)`,
  `create index ${name}_by_term on ${name} using gin (terms) with (gin_pending_list_limit = 256)`,
];

const POSTGRES = [
  `create table members (
    login text primary key,
    tenant text not null,
    user_name text not null,
    roles text not null
  )`,
  `create table locks (
    tenant text not null,
    user_name text not null,
    name text not null,
    holder text not null,
    pid integer not null,
    token oid not null,
    taken_at timestamptz not null,
    primary key (tenant, user_name, name)
  )`,
  `create table commits (
    login text not null default session_user,
    holder text not null,
    number bigint not null,
    at timestamptz not null default now(),
    primary key (login, holder)
  )`,
  `create table moved (
    tenant text not null,
    user_name text not null,
    uid text not null,
    version text not null,
    primary key (tenant, user_name, uid)
  )`,
  ...termsTable("memory_terms", "scopes"),
  ...termsTable("event_terms", "sessions"),
];

export const teams: Migration = {
  name: "teams",
  statements: ({ dialect, int, strict }) => [
    `create table places (
      session_id ${int} not null references sessions on delete cascade,
      machine text not null,
      cwd text not null,
      checkout text not null,
      primary key (session_id, machine)
    ) ${strict}`,
    "create index places_by_checkout on places (machine, checkout)",
    ...(dialect === "postgres" ? POSTGRES : []),
  ],
};
