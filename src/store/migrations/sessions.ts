import type { Migration } from "./migration.ts";

export const sessions: Migration = {
  name: "sessions",
  statements: ({ id, int, real, strict }) => [
    `create table workspace_keys (
      tenant text not null,
      key text not null,
      workspace text not null,
      primary key (tenant, key)
    ) ${strict}`,

    `create table sessions (
      id ${id},
      uid text not null,
      tenant text not null,
      user_name text not null,
      name text not null,
      name_key text not null,
      workspace text not null,
      roles text not null,
      cwd text not null,
      checkout text not null,
      runtime text not null,
      models text not null,
      access text not null,
      context text not null,
      fold text not null,
      budget_usd ${real},
      created_at ${int} not null,
      last_used_at ${int} not null,
      turns ${int} not null default 0,
      last_seq ${int} not null default 0,
      head text not null default '',
      open_turn ${int} not null default 0,
      word_tokens ${int} not null default 0,
      history_tokens ${int} not null default 0,
      fold_state text,
      writer text,
      wanted ${int} not null default 0,
      unique (tenant, user_name, name_key),
      unique (tenant, user_name, uid)
    ) ${strict}`,
    "create index sessions_by_use on sessions (tenant, user_name, last_used_at)",
    "create index sessions_by_checkout on sessions (tenant, user_name, checkout, last_used_at)",

    `create table events (
      id ${id},
      session_id ${int} not null references sessions on delete cascade,
      seq ${int} not null,
      turn ${int} not null,
      type text not null,
      at ${int} not null,
      salt text,
      digest text not null,
      hash text not null,
      payload text,
      unique (session_id, seq)
    ) ${strict}`,
    "create index turn_starts on events (session_id, turn, seq) where type = 'turn.started'",
    "create index outline on events (session_id, seq) where type in ('prompt', 'note', 'turn.ended')",

    `create table threads (
      id ${id},
      session_id ${int} references sessions on delete set null,
      tenant text not null,
      user_name text not null,
      machine text not null,
      runtime text not null,
      native_id text not null,
      retired ${int} not null default 0,
      seen text not null default '[]',
      checkpoint text,
      load text,
      path text,
      size ${int},
      reading text,
      parent text,
      unique (tenant, user_name, machine, runtime, native_id)
    ) ${strict}`,
    "create index threads_by_session on threads (session_id, retired)",
  ],
};
