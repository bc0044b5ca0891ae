import type { CompiledQuery, DatabaseConnection, Driver, QueryResult, TransactionSettings } from "kysely";
import { SingleConnection } from "../single-connection.ts";
import { untilCommitted } from "../transact.ts";
import type { Backend } from "./backend.ts";
import { ConnectionLost } from "./errors.ts";
import { type Link, runOn } from "./link.ts";

const WRITES = ["InsertQueryNode", "UpdateQueryNode", "DeleteQueryNode"];
const PREPARED_STATEMENTS = 200;
const PREPARED_LENGTH = 2000;

/** PostgreSQL's text cannot hold NUL. What people write is stored as JSON, so this touches only labels. */
const storable = (value: unknown) => (typeof value === "string" ? value.replaceAll("\0", "\ufffd") : value);

/**
 * Kysely's driver over a `Link`. Each commit also stores its own number, so when the answer to one is lost,
 * the next connection can tell whether it took place. A transaction's id could not: a crash may reuse it.
 */
export class PostgresDriver extends SingleConnection implements Driver {
  /** The connection that the open transaction lives and dies with. */
  private open: Backend | undefined;
  private commits = 0;
  private readonly names = new Map<string, string>();

  constructor(private readonly link: Link) {
    super();
  }

  async executeQuery<Row>(compiled: CompiledQuery): Promise<QueryResult<Row>> {
    const writes = WRITES.includes(compiled.query.kind);
    if (writes && !this.open) return untilCommitted(() => this.commitAlone(compiled));
    const { sql: text, parameters } = compiled;
    const query = { text, values: parameters.map(storable), name: writes ? this.nameOf(text) : undefined };
    const { rows, rowCount } = await (this.open
      ? runOn<Row & object>(this.open, query)
      : this.link.repeatable<Row & object>(() => query));
    return { rows, numAffectedRows: BigInt(rowCount ?? 0) };
  }

  /** A turn repeats a few writes, and planning their policies takes longer than running them. */
  private nameOf(text: string): string | undefined {
    const { names } = this;
    if (!names.has(text) && names.size < PREPARED_STATEMENTS && text.length < PREPARED_LENGTH)
      names.set(text, `s${names.size}`);
    return names.get(text);
  }

  private async commitAlone<Row>(compiled: CompiledQuery): Promise<QueryResult<Row>> {
    await this.beginTransaction(this, {});
    try {
      const result = await this.executeQuery<Row>(compiled);
      await this.commitTransaction();
      return result;
    } catch (error) {
      await this.rollbackTransaction();
      throw error;
    }
  }

  async beginTransaction(_: DatabaseConnection, settings: TransactionSettings): Promise<void> {
    const { isolationLevel = "read committed" } = settings;
    this.open = await untilCommitted(async () => {
      const backend = await this.link.current();
      await runOn(backend, { text: `begin isolation level ${isolationLevel}` });
      return backend;
    });
  }

  async commitTransaction(): Promise<void> {
    if (!this.open) return;
    const number = ++this.commits;
    const text = `insert into commits (holder, number) values ('${this.link.holder}', ${number})
      on conflict (login, holder) do update set number = ${number}, at = now(); commit`;
    try {
      await runOn(this.open, { text });
    } catch (error) {
      if (!(error instanceof ConnectionLost && (await this.hasCommitted(number)))) throw error;
    }
    this.open = undefined;
  }

  private async hasCommitted(number: number): Promise<boolean> {
    const text = "select from commits where holder = $1 and number = $2";
    const { rowCount } = await this.link.repeatable(() => ({ text, values: [this.link.holder, number] }));
    return rowCount === 1;
  }

  async rollbackTransaction(): Promise<void> {
    const { open } = this;
    this.open = undefined;
    // A connection that is lost takes its transaction with it.
    if (open && !open.lost) await runOn(open, { text: "rollback" }).catch(() => open.drop());
  }

  /** Clears this store's number, and those that killed processes left. It can be left for another time. */
  async destroy(): Promise<void> {
    const text = `set synchronous_commit = off; delete from commits
      where login = session_user and (holder = '${this.link.holder}' or at < now() - interval '1 day')`;
    if (this.commits > 0 && this.link.isUp) await runOn(await this.link.current(), { text }).catch(() => {});
    this.link.close();
  }
}
