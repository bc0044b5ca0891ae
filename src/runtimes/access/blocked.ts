const REFUSALS = [
  "read-only file system",
  "operation not permitted",
  "network is unreachable",
  "could not resolve host",
  "(?:temporary )?failure in name resolution",
  "EAI_AGAIN",
  "ENETUNREACH",
].join("|");
const MENTIONED = new RegExp(REFUSALS, "i");
/** As programs report an error: "touch: x: Read-only file system", "[Errno 30] Read-only file system". */
const REPORTED = new RegExp(`(?::|\\d[\\])]) (?:${REFUSALS})(?![ \\w])`, "im");

/**
 * Whether a sandboxed command ran into the sandbox. No sandbox tells, so the system's own words have to. A
 * script can go on and succeed after a refusal, but then the words count only in the form of an error.
 */
export const wasBlocked = (output: string, hasFailed: boolean): boolean =>
  (hasFailed ? MENTIONED : REPORTED).test(output);
