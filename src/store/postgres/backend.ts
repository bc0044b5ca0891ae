import { randomInt } from "node:crypto";
import { Client, type QueryConfig, type QueryResult, TypeOverrides, types } from "pg";
import type { Database } from "../../core/database-url.ts";
import { ConnectionLost } from "./errors.ts";

export const SCHEMA = "muster";

const CONNECT_LIMIT_MS = 10_000;
/** A server that is only waiting for a lock answers before this, so a longer silence means that it is gone. */
const SILENCE_LIMIT_MS = 45_000;

const SETTINGS = {
  search_path: SCHEMA,
  lock_timeout: "15s",
  // The server notices within half a minute that a machine has vanished, which frees its locks.
  tcp_keepalives_idle: 15,
  tcp_keepalives_interval: 5,
  tcp_keepalives_count: 3,
  tcp_user_timeout: 30_000,
  // Policies inflate estimated costs, and every query here ends sooner than a compiler or a worker starts.
  jit: "off",
  max_parallel_workers_per_gather: 0,
  random_page_cost: 1.1,
};

const NUMBERS = new TypeOverrides();
for (const type of [types.builtins.INT8, types.builtins.NUMERIC]) NUMBERS.setTypeParser(type, Number);

/**
 * SQL for the server process `pid`, while it lives. Each process shows a random token in `pg_locks`, so a
 * later one with the same number is not mistaken for it, and no other login can pose as it.
 */
export const living = (pid: string, token: string): string =>
  `pg_locks as live where live.locktype = 'advisory' and live.pid = ${pid} and live.objid = ${token}`;

function noPassword(): never {
  throw new Error("it asks for a password, and neither the URL, PGPASSWORD nor ~/.pgpass has one");
}

/** One connection, with the server process at its other end. */
export class Backend {
  readonly token = randomInt(2 ** 31);
  pid = 0;
  lost = false;
  private readonly client: Client;

  constructor(
    { url, password }: Database,
    private readonly onLost: () => void,
  ) {
    const address = new URL(url);
    // `sslmode` then means what it does to psql.
    address.searchParams.set("uselibpqcompat", "true");
    this.client = new Client({
      connectionString: address.href,
      fallback_application_name: "muster",
      connectionTimeoutMillis: CONNECT_LIMIT_MS,
      query_timeout: SILENCE_LIMIT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: 15_000,
      types: NUMBERS,
    });
    // The URL would override this as an option. Left without one, the driver looks for itself, and prints.
    Object.assign(this.client, { password: password ?? noPassword });
    this.client.on("error", () => this.drop());
  }

  /** Connects, and ends the `previous` process, so that its last transaction is settled one way or the other. */
  async open(previous: Backend | undefined): Promise<void> {
    await this.client.connect();
    const settings = Object.entries(SETTINGS).map(
      ([name, value]) => `set_config('${name}', '${value}', false)`,
    );
    const { rows } = await this.query<{ pid: number }>({
      text: `select pg_backend_pid() as pid, pg_advisory_lock_shared(${this.token}), ${settings}`,
    });
    this.pid = rows[0]?.pid ?? 0;
    if (!previous) return;
    const end = {
      text: `select pg_terminate_backend(live.pid, 1000) from ${living("$1", "$2")}`,
      values: [previous.pid, previous.token],
    };
    // It has gone only when it is no longer found.
    if ((await this.query(end)).rowCount && (await this.query(end)).rowCount) throw new ConnectionLost();
  }

  query<Row extends object>(query: QueryConfig): Promise<QueryResult<Row>> {
    return this.client.query<Row>(query);
  }

  /** Gives the connection up, without waiting for a server that may never answer. */
  drop(): void {
    if (this.lost) return;
    this.lost = true;
    this.client.connection.stream.destroy();
    this.onLost();
  }

  close(): void {
    if (this.lost) return;
    this.lost = true;
    const { stream } = this.client.connection;
    stream.once("finish", () => stream.destroy());
    void this.client.end();
  }
}
