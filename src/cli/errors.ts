import { messageOf } from "../core/errors.ts";
import { type ErrorCode, MusterError, type TurnResult } from "../index.ts";
import { plain, stderr } from "./output.ts";

export const EXIT_CODES: Record<ErrorCode, number> = {
  failed: 1,
  invalid: 2,
  busy: 3,
  "not-found": 4,
  refused: 5,
  unavailable: 6,
  interrupted: 130,
};

const explained = (cause: string) =>
  /^(?:ENOSPC|EDQUOT)\b/.test(cause)
    ? new MusterError("failed", `The disk is full (${cause}).`, "Free some space and try again.")
    : new MusterError("failed", cause);

/** Names the cause and the next step, with no stack trace, and sets the exit code. */
export function reportError(error: unknown): void {
  const known = error instanceof MusterError ? error : explained(messageOf(error));
  stderr.line(`${stderr.style("red", "error:")} ${plain(known.message)}`);
  if (known.hint) stderr.line(plain(known.hint));
  process.exitCode = EXIT_CODES[known.code];
}

/** A turn that did not complete, as the error that the command ends with. */
export function errorOf({ status, error }: TurnResult): MusterError | undefined {
  if (status === "completed") return undefined;
  const { kind, message, hint } = error ?? {
    message: "The turn was interrupted. Its steps so far are saved.",
  };
  if (kind === "budget") return new MusterError("refused", message, hint);
  if (kind === "auth" || kind === "unavailable") return new MusterError("unavailable", message, hint);
  return new MusterError(status, message, hint);
}
