import { execFileSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { openServices } from "../../src/store/services.ts";
import type { Db } from "../../src/store/store.ts";
import { POSTGRES_BIN } from "../postgres/programs.ts";
import type { World } from "./scratch-world.ts";

/** Runs `muster chat --json` to its end. */
export const chat = (world: World, ...args: string[]) => world.muster(["chat", "--json", ...args]);

/** The JSON result of any other command. */
export const query = async (world: World, ...args: string[]) =>
  (await world.muster([...args, "--json"])).json;

export function filesUnder(folder: string) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
}

export const rollouts = (world: World) => filesUnder(join(world.home, ".codex/sessions"));

export function deleteRollouts(world: World) {
  for (const path of rollouts(world)) rmSync(path);
}

/**
 * Every byte of the SQLite database and its log, or every row in PostgreSQL. Another process reads them, to
 * leave this one's locks alone.
 */
export function storeBytes({ env, musterHome }: World) {
  const options = { cwd: musterHome, env, encoding: "utf8", maxBuffer: 2 ** 30 } as const;
  const asOwner = env.MUSTER_DATABASE_URL?.replace(/\/\/\w+/, "//owner");
  if (asOwner) return execFileSync(join(POSTGRES_BIN, "pg_dump"), ["--data-only", asOwner], options);
  return execFileSync(
    "cat",
    readdirSync(musterHome).filter((name) => name.startsWith("muster.db")),
    options,
  );
}

/** Reaches into the store, for what no command can do, such as letting time pass. */
export async function inStore<Result>(world: World, work: (db: Db) => Promise<Result>) {
  const { store } = await openServices({ env: world.env });
  try {
    return await work(store.db);
  } finally {
    await store.close();
  }
}

/** The conversation in a request as `role: text`, from the first item that holds `first`. */
export function conversationIn(request, first: string) {
  const isRuntimes = ({ role, text }) => role === "system" || text.startsWith("<environment_context>");
  const items = request.items.filter((item) => !isRuntimes(item));
  const start = items.findIndex(({ text }) => text.includes(first));
  return items.slice(start < 0 ? items.length : start).map(({ role, text }) => `${role}: ${text}`);
}

export const timesIn = (text: string, part: string) => text.split(part).length - 1;
