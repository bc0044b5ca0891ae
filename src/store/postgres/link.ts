import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { QueryConfig, QueryResult } from "pg";
import type { Database } from "../../core/database-url.ts";
import { MusterError } from "../../core/errors.ts";
import { untilCommitted } from "../transact.ts";
import { Backend } from "./backend.ts";
import { ConnectionLost, causeOf, mayPass, statementError } from "./errors.ts";

/** How long a server that has been reached is given to come back. */
const RETURN_LIMIT_MS = 30_000;
/** One that has never answered gets long enough to restart, and no longer: the URL may simply be wrong. */
const FIRST_LIMIT_MS = 5000;
const RETRY_MS = 100;

/** The way to the server, over one connection after another. */
export class Link {
  /** Names this process's store in the database, whichever connection it is on. */
  readonly holder = randomUUID();
  /** Runs first on each later connection. While it is set, a lost connection is replaced at once. */
  restore: ((backend: Backend) => Promise<void>) | undefined;
  private backend: Backend | undefined;
  private connecting: Promise<Backend> | undefined;
  private closed = false;
  /** Once the wait has been in vain, each statement tries only once, so that a command can end. */
  private givenUp = false;

  constructor(private readonly database: Database) {}

  get isUp(): boolean {
    return this.backend?.lost === false;
  }

  /** The live connection. It waits for the server if there is none. */
  async current(): Promise<Backend> {
    if (this.backend && this.isUp) return this.backend;
    this.connecting ??= this.connect().finally(() => {
      this.connecting = undefined;
    });
    return this.connecting;
  }

  /** Runs a statement that it does no harm to repeat. */
  repeatable<Row extends object>(query: (backend: Backend) => QueryConfig): Promise<QueryResult<Row>> {
    return untilCommitted(async () => {
      const backend = await this.current();
      return runOn<Row>(backend, query(backend));
    });
  }

  close(): void {
    this.closed = true;
    this.backend?.close();
  }

  private async connect(): Promise<Backend> {
    const started = Date.now();
    let limit = this.backend ? RETURN_LIMIT_MS : FIRST_LIMIT_MS;
    for (; !this.closed; await sleep(RETRY_MS)) {
      try {
        return await this.attempt();
      } catch (error) {
        if (!(error instanceof ConnectionLost || mayPass(error)))
          throw this.failure(error, "Cannot log in to");
        if (/starting up|shutting down|recovery/.test(causeOf(error))) limit = RETURN_LIMIT_MS;
        this.givenUp ||= Date.now() - started > limit;
        if (this.givenUp) throw this.failure(error, this.backend ? "Lost the connection to" : "Cannot reach");
      }
    }
    throw new MusterError("failed", "The store has been closed.");
  }

  private async attempt(): Promise<Backend> {
    const backend: Backend = new Backend(this.database, () => {
      if (this.backend === backend && this.restore) this.current().catch(() => {});
    });
    try {
      await backend.open(this.backend);
      await this.restore?.(backend);
    } catch (error) {
      backend.drop();
      throw error;
    }
    if (this.closed) backend.close();
    this.backend = backend;
    this.givenUp = false;
    return backend;
  }

  private failure(error: unknown, what: string): MusterError {
    const hint = this.backend
      ? "Whatever was shown has been saved. Go on when the server is back."
      : "Check MUSTER_DATABASE_URL and that the server is running.";
    return new MusterError("failed", `${what} the team's database: ${causeOf(error)}.`, hint);
  }
}

export async function runOn<Row extends object>(backend: Backend, query: QueryConfig) {
  try {
    return await backend.query<Row>(query);
  } catch (cause) {
    const error = statementError(cause);
    if (error instanceof ConnectionLost) backend.drop();
    throw error;
  }
}
