import { inject, onTestFinished } from "vitest";
import { createDatabase } from "./cluster.ts";

/** A database in the project's cluster, which is dropped when the current test ends. */
export async function testDatabase(template?: string) {
  const database = await createDatabase(inject("postgres"), template);
  onTestFinished(database.drop);
  return database;
}
