import { mkdirSync } from "node:fs";
import { MusterError, messageOf } from "../core/errors.ts";
import { type Host, type HostOptions, loadHost } from "../core/host.ts";
import { type Caller, type Identity, identify } from "../core/identity.ts";
import { machineId } from "../core/machine.ts";
import { redact, secretsIn } from "../core/secrets.ts";
import type { Owned } from "./schema.ts";
import { openSqlite } from "./sqlite.ts";
import type { Store } from "./store.ts";

/** What every operation is given: the host, the open store, and who is asking. */
export interface Services extends Host {
  store: Store;
  caller: Caller;
  machine: string;
  /** Makes text fit to store: no secrets, and no half of a surrogate pair. */
  redact(text: string): string;
}

export async function openServices(options: HostOptions & Identity): Promise<Services> {
  const host = await loadHost(options);
  const caller = identify(options, host.settings.identity);
  const secrets = secretsIn(host.env);
  makeHome(host.home);
  const store = await openSqlite(host.home);
  return {
    ...host,
    store,
    caller,
    machine: machineId(host.home),
    redact: (text) => redact(text.toWellFormed(), secrets),
  };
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
