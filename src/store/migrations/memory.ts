import type { Migration } from "./migration.ts";

/** An index of terms alone: it keeps no text and no positions. */
const fts5Table = (name: string) => [
  `create virtual table ${name} using fts5(
    terms, content = '', contentless_delete = 1, detail = none, tokenize = ascii
  )`,
  `insert into ${name} (${name}, rank) values ('automerge', 8), ('hashsize', 8000000)`,
];

export const memory: Migration = {
  name: "memory",
  statements: ({ dialect, id, int, strict }) => [
    `create table scopes (
      id ${id},
      tenant text not null,
      user_name text,
      workspace text,
      session_id ${int} references sessions on delete cascade,
      roles text not null,
      size ${int} not null default 0
    ) ${strict}`,
    "create index scopes_by_lanes on scopes (session_id, tenant, workspace)",

    `create table memories (
      id ${id},
      uid text not null unique,
      scope_id ${int} not null references scopes on delete cascade,
      text text not null,
      digest text not null,
      revision ${int} not null default 1,
      pinned ${int} not null,
      author text not null,
      origin text not null,
      session_id ${int},
      turn ${int},
      created_at ${int} not null,
      copy_of text,
      unique (scope_id, digest)
    ) ${strict}`,
    "create index memories_by_time on memories (scope_id, created_at)",
    "create index pinned_memories on memories (scope_id) where pinned = 1",
    "create index memory_copies on memories (copy_of) where copy_of is not null",

    `create table memory_revisions (
      memory_id ${int} not null references memories on delete cascade,
      revision ${int} not null,
      text text not null,
      replaced_by text not null,
      replaced_at ${int} not null,
      primary key (memory_id, revision)
    ) ${strict}`,

    `create table sightings (
      session_id ${int} not null references sessions on delete cascade,
      machine text not null,
      runtime text not null,
      kind text not null,
      name text not null,
      revision ${int} not null,
      in_view_since ${int},
      primary key (session_id, machine, runtime, kind, name)
    ) ${strict}`,

    ...(dialect === "sqlite" ? [...fts5Table("memory_terms"), ...fts5Table("event_terms")] : []),
  ],
};
