import { DatabaseError } from "pg";
import { codeOf, MusterError, messageOf } from "../../core/errors.ts";
import { RolledBack } from "../transact.ts";

/** The connection went while a statement was under way. */
export class ConnectionLost extends RolledBack {
  constructor() {
    super("The connection to the team's database was lost");
  }
}

/** Serialization failure, deadlock, a wait for a lock, and a row that another writer made or deleted first. */
const LOST_RACE = /^(?:40001|40P01|55P03|23505|23503)$/;
/** Connection exceptions, shutting down or starting up, no free connection, and left idle for too long. */
const SERVER_AWAY = /^(?:08(?!P01)...|57P0[1235]|53300|25P03)$/;
const NETWORK = /^E(?:CONN|HOST|NET|PIPE|TIMEDOUT|NOTFOUND|AI_AGAIN|NOENT|AGAIN)/;

const UNTRUSTED = /CERT|^UNABLE_TO_VERIFY/;

const isFileError = (error: unknown) =>
  error instanceof Error && "syscall" in error && error.syscall === "open";

/** Whether an attempt to connect may fare better in a moment. */
export function mayPass(error: unknown): boolean {
  if (error instanceof DatabaseError) return SERVER_AWAY.test(error.code ?? "");
  if (isFileError(error)) return false;
  return NETWORK.test(String(codeOf(error))) || /Connection terminated|timeout/.test(messageOf(error));
}

/** The system's messages quote the host, so only their codes are passed on. */
export function causeOf(error: unknown): string {
  const code = error instanceof DatabaseError ? undefined : codeOf(error);
  if (typeof code !== "string") return messageOf(error);
  if (isFileError(error)) return `a certificate or key that the URL names cannot be read (${code})`;
  if (UNTRUSTED.test(code))
    return `its certificate was not accepted (${code}); sslrootcert=FILE in the URL names an authority to trust`;
  return code;
}

export function statementError(error: unknown): MusterError {
  if (!(error instanceof DatabaseError) || mayPass(error)) return new ConnectionLost();
  if (LOST_RACE.test(error.code ?? ""))
    return new RolledBack(`Another writer was in the way (${error.message})`);
  // To a login that has lost the use of the schema, its tables do not exist.
  if (error.code === "42501" || error.code === "42P01")
    return new MusterError(
      "refused",
      `The team's database does not allow this login to do that: ${error.message}.`,
      "Its owner can check the login with `muster team list`.",
    );
  return new MusterError("failed", `The team's database reported an error: ${error.message}.`);
}
