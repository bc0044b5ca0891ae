import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Muster's home: `MUSTER_HOME`, or `~/.muster`. */
export const homeIn = (env: Record<string, string | undefined>): string =>
  resolve(env.MUSTER_HOME || join(env.HOME || homedir(), ".muster"));
