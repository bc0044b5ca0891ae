import { mkdirSync } from "node:fs";
import { type Database, databaseIn } from "../core/database-url.ts";
import { MusterError, messageOf } from "../core/errors.ts";
import { type Host, type HostOptions, loadHost } from "../core/host.ts";
import { type Caller, type Identity, identify } from "../core/identity.ts";
import { machineId } from "../core/machine.ts";
import { redact, secretsIn } from "../core/secrets.ts";
import type { Owned } from "./schema.ts";
import { openSqlite } from "./sqlite.ts";
import type { OpenStore } from "./store.ts";

/** What every operation is given: the host, the open store, and who is asking. */
export interface Services extends Host, OpenStore {
  machine: string;
  /** Makes text fit to store: no secrets, and no half of a surrogate pair. */
  redact(text: string): string;
}

export async function openServices(options: HostOptions & Identity): Promise<Services> {
  const host = await loadHost(options);
  const env = options.env ?? process.env;
  const database = databaseIn(env);
  const secrets = [...(database?.secrets ?? []), ...secretsIn(env)];
  makeHome(host.home);
  return {
    ...host,
    machine: machineId(host.home),
    ...(await openStore(host, database, options)),
    redact: (text) => redact(text.toWellFormed(), secrets),
  };
}

async function openStore(
  { home, settings }: Host,
  database: Database | undefined,
  given: Identity,
): Promise<OpenStore> {
  if (database) return (await import("./postgres/open.ts")).openPostgres(database, given, settings.identity);
  return { caller: identify(given, settings.identity), store: await openSqlite(home) };
}

function makeHome(home: string): void {
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
  } catch (error) {
    const hint = "Set MUSTER_HOME to a folder that you can write to.";
    throw new MusterError("invalid", `Cannot create Muster's home: ${messageOf(error)}`, hint);
  }
}

/** The columns that make a row the caller's. */
export const ownerOf = (caller: Caller): Owned => ({ tenant: caller.tenant, user_name: caller.user });
