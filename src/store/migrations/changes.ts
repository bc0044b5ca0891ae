import type { Migration } from "./migration.ts";

export const changes: Migration = {
  name: "changes",
  statements: ({ int, strict }) => [
    `create table changed_files (
      session_id ${int} not null references sessions on delete cascade,
      path text not null,
      turn ${int} not null,
      change text not null,
      at ${int} not null,
      primary key (session_id, path, turn)
    ) ${strict}`,
  ],
};
