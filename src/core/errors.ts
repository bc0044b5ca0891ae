export type ErrorCode =
  "failed" | "invalid" | "busy" | "not-found" | "refused" | "unavailable" | "interrupted";

/** The one error that Muster throws on purpose. `message` names the cause and `hint` the next step. */
export class MusterError extends Error {
  override readonly name = "MusterError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly hint?: string,
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The `code` of a system or database error, such as `ENOENT`. */
export const codeOf = (error: unknown): unknown =>
  error instanceof Error && "code" in error ? error.code : undefined;
