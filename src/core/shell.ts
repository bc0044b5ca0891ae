/** `text` as one word of a command that a person can paste into a POSIX shell. */
export function shellWord(text: string): string {
  return /^[\p{L}\p{N}_./:@+,-]+$/u.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** The command that continues a session from any directory. */
export const resumeCommand = (session: string): string =>
  `muster chat --continue${session.startsWith("-") ? "=" : " "}${shellWord(session)}`;
