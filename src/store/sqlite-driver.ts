import { closeSync, existsSync, openSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { DatabaseSyncInstance, StatementSyncInstance } from "@photostructure/sqlite";
import { CompiledQuery, type Driver, type QueryResult } from "kysely";
import { MusterError, messageOf } from "../core/errors.ts";
import { SingleConnection } from "./single-connection.ts";

const BUSY_LIMIT_MS = 120_000;
const CACHED_STATEMENTS = 200;

export const isBusy = (error: unknown): boolean => /database is locked/.test(messageOf(error));

/** Creates a file for its owner alone. One that exists is not opened: closing it would drop SQLite's locks. */
export function createPrivate(path: string): void {
  if (!existsSync(path)) closeSync(openSync(path, "a", 0o600));
}

/** Kysely's driver for one SQLite connection. */
export class SqliteDriver extends SingleConnection implements Driver {
  private readonly statements = new Map<string, StatementSyncInstance>();

  constructor(
    private readonly database: DatabaseSyncInstance,
    private readonly path: string,
  ) {
    super();
  }

  /** Waits for other writers here and not inside SQLite, where the wait would stop the event loop. */
  async executeQuery<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    const deadline = Date.now() + BUSY_LIMIT_MS;
    for (let tries = 1; ; tries++) {
      try {
        return this.execute(query);
      } catch (error) {
        // A statement that failed repeats its error when it is next reset.
        this.statements.delete(query.sql);
        if (!isBusy(error) || Date.now() > deadline) throw this.explain(error);
        await sleep(Math.random() * Math.min(tries, 20));
      }
    }
  }

  private execute<Row>({ sql, parameters }: CompiledQuery): QueryResult<Row> {
    const statement = this.statements.get(sql) ?? this.database.prepare(sql);
    if (this.statements.size === CACHED_STATEMENTS) this.statements.clear();
    this.statements.set(sql, statement);
    if (statement.columns().length > 0) return { rows: statement.all(...parameters) };
    return { rows: [], numAffectedRows: BigInt(statement.run(...parameters).changes) };
  }

  private explain(error: unknown): unknown {
    const cause = messageOf(error);
    if (isBusy(error)) return new MusterError("busy", `Another process has kept ${this.path} locked.`);
    if (/disk is full|disk I\/O error/.test(cause))
      return new MusterError(
        "failed",
        `Cannot write to ${this.path}: ${cause}.`,
        "Free some space and try again. What was saved before is whole.",
      );
    if (/not a database|malformed|readonly database/.test(cause))
      return new MusterError(
        "failed",
        `Cannot use ${this.path}: ${cause}.`,
        "Check its permissions or restore it from a backup, or set MUSTER_HOME to another folder.",
      );
    return error;
  }

  /** A deferred transaction that has read cannot wait for the write lock, so each one takes it at once. */
  async beginTransaction(): Promise<void> {
    await this.executeQuery(CompiledQuery.raw("begin immediate"));
  }

  async commitTransaction(): Promise<void> {
    await this.executeQuery(CompiledQuery.raw("commit"));
  }

  async rollbackTransaction(): Promise<void> {
    // After some errors, such as a full disk, SQLite has already rolled back.
    if (this.database.isTransaction) this.database.exec("rollback");
  }

  async destroy(): Promise<void> {
    // The files stay open until every statement has been collected.
    this.statements.clear();
    this.database.close();
  }
}
