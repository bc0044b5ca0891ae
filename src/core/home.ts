import { homedir } from "node:os";
import { join, resolve } from "node:path";

type Env = Record<string, string | undefined>;

export const userHome = (env: Env): string => env.HOME || homedir();

export const expandHome = (env: Env, path: string): string => path.replace(/^~(?=\/|$)/, () => userHome(env));

/** Muster's home: `MUSTER_HOME`, or `~/.muster`. */
export const homeIn = (env: Env): string => resolve(env.MUSTER_HOME || join(userHome(env), ".muster"));
