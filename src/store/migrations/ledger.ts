import type { Migration } from "./migration.ts";

export const ledger: Migration = {
  name: "ledger",
  statements: ({ int, real, strict }) => {
    const owner = "tenant text not null, user_name text not null";
    const session = `session_id ${int} not null references sessions on delete cascade`;
    const measures = `
      input ${int} not null,
      cache_read ${int} not null,
      cache_write ${int} not null,
      output ${int} not null,
      reasoning ${int} not null,
      cost_usd ${real} not null,
      runs ${int} not null,
      unpriced_runs ${int} not null,
      incomplete_runs ${int} not null,
      waste_tokens ${int} not null,
      waste_usd ${real} not null`;
    return [
      `create table runs (
        ${owner}, ${session},
        turn ${int} not null,
        runtime text not null,
        model text not null,
        at ${int} not null,
        day text not null,
        ${measures},
        primary key (session_id, turn, runtime, model)
      ) ${strict}`,
      "create index runs_by_time on runs (tenant, user_name, at)",
      "create index wasteful_runs on runs (tenant, user_name, at) where waste_tokens > 0",

      `create table session_spend (${owner}, ${session} primary key, ${measures}) ${strict}`,

      `create table daily_spend (
        ${owner},
        day text not null,
        runtime text not null,
        model text not null,
        ${measures},
        primary key (tenant, user_name, day, runtime, model)
      ) ${strict}`,

      `create table requests (
        ${owner}, ${session},
        request_id text not null,
        primary key (tenant, user_name, request_id)
      ) ${strict}`,
      "create index requests_by_session on requests (session_id)",
    ];
  },
};
