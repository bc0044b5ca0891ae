import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { Services } from "../store/services.ts";
import type { Db } from "../store/store.ts";

/** The id of the workspace that a checkout belongs to. Its remote or its repository's path finds it. */
export async function workspaceOf(db: Db, services: Services, checkout: string): Promise<string> {
  const { tenant } = services.caller;
  const keys = keysOf(checkout, services);
  const known = await db
    .selectFrom("workspace_keys")
    .select("workspace")
    .where("tenant", "=", tenant)
    .where("key", "in", keys)
    .orderBy("key", "desc")
    .executeTakeFirst();
  const workspace = known?.workspace ?? randomUUID();
  await db
    .insertInto("workspace_keys")
    .values(keys.map((key) => ({ tenant, key, workspace })))
    .onConflict((row) => row.doNothing())
    .execute();
  return workspace;
}

function keysOf(checkout: string, { env, machine }: Services): string[] {
  const git = (...args: string[]) => {
    try {
      return execFileSync("git", args, { cwd: checkout, env, encoding: "utf8", stdio: "pipe" }).trim();
    } catch {
      return "";
    }
  };
  const repository = resolve(checkout, git("rev-parse", "--git-common-dir"));
  const remote = git("config", "--local", "remote.origin.url");
  const path = `path:${machine}:${realpathSync.native(repository)}`;
  return remote ? [`remote:${normalised(remote)}`, path] : [path];
}

/** One spelling for a repository's HTTPS and SSH addresses, with no credentials in it. */
const normalised = (url: string): string =>
  url
    .replace(/^\w+:\/\//, "")
    .replace(/^[^/]*@/, "")
    .replace(/^([^/:]+):(?:\d+\/)?/, "$1/")
    .replace(/(?:\.git)?\/*$/, "")
    .toLowerCase();
