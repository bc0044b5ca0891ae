import type { CompiledQuery, DatabaseConnection, QueryResult } from "kysely";

/** The start of a Kysely driver that is its own, only connection. */
export abstract class SingleConnection implements DatabaseConnection {
  abstract executeQuery<Row>(query: CompiledQuery): Promise<QueryResult<Row>>;

  streamQuery(): never {
    throw new Error("The store is read in pages, not streams.");
  }

  async init(): Promise<void> {}

  async acquireConnection(): Promise<DatabaseConnection> {
    return this;
  }

  async releaseConnection(): Promise<void> {}
}
