import { existsSync, readdirSync, readFileSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { codeOf } from "../../core/errors.ts";
import { expandHome } from "../../core/home.ts";
import type { RuntimeHost } from "../contract.ts";
import { type JsonObject, parseObject, stringOf } from "../json.ts";

const THREAD_NAME = /^(?:\d{4}-[\dT-]+Z_)?(.+)\.jsonl$/;
const THREAD_ID = /^\w[\w.-]*$/;

export const agentFolder = (host: RuntimeHost): string =>
  resolve(expandHome(host.env, host.env.PI_CODING_AGENT_DIR || "~/.pi/agent"));

/** Muster keeps the threads that it starts, so that it can write their first line and find them at once. */
export const ownFolder = ({ home }: RuntimeHost): string => join(home, "runtimes", "pi");

export const ownPath = (host: RuntimeHost, id: string): string => join(ownFolder(host), `${id}.jsonl`);

/** The user's own settings for Pi. */
export function piSettings(host: RuntimeHost): JsonObject {
  const path = join(agentFolder(host), "settings.json");
  return (existsSync(path) && parseObject(readFileSync(path, "utf8").trim())) || {};
}

/** Every folder that may hold threads, Muster's first. A relative `sessionDir` differs by project. */
export function threadFolders(host: RuntimeHost): string[] {
  const chosen = [host.env.PI_CODING_AGENT_SESSION_DIR, stringOf(piSettings(host).sessionDir)]
    .map((folder) => expandHome(host.env, folder ?? ""))
    .filter(isAbsolute);
  return [...new Set([ownFolder(host), ...chosen, join(agentFolder(host), "sessions")])];
}

/** The path of every thread, by id. Where Muster has a copy of a thread, that is the one in use. */
export function threadPaths(host: RuntimeHost): Map<string, string> {
  const paths = new Map<string, string>();
  const visit = (folder: string) => {
    for (const name of namesIn(folder)) {
      const id = THREAD_NAME.exec(name)?.[1];
      if (id && !paths.has(id)) paths.set(id, join(folder, name));
      else if (/^--.*--$/.test(name)) visit(join(folder, name));
    }
  };
  threadFolders(host).forEach(visit);
  return paths;
}

export function findThread(host: RuntimeHost, id: string): string | undefined {
  if (!THREAD_ID.test(id)) return undefined;
  return existsSync(ownPath(host, id)) ? ownPath(host, id) : threadPaths(host).get(id);
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return [];
    throw error;
  }
}
