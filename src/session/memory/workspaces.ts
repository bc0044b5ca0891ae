import { hash } from "node:crypto";
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { repositoryAt } from "../../core/repository.ts";
import { ownerOf, type Services } from "../../store/services.ts";
import type { Db } from "../../store/store.ts";
import { isDirectory } from "../checkout.ts";

const REMOTE = "remote:";
const FOLDER = "folder:";
const REMOTE_URL = /^\s*\[remote "([^"\n]*)"\][^[]*?^\s*url\s*=\s*"?([^"\n]*?)"?\s*$/gim;
/** `host:path` or `scheme://host/path`. Any other remote is a folder. */
const NETWORK_URL = /^(?!file:)[^/]+:/;

export const isRemote = (key: string): boolean => key.startsWith(REMOTE);

export const hasNetworkRemote = (checkout: string): boolean => keysOf(checkout, "").some(isRemote);

/** Processes, machines and users that meet a new workspace apart from each other all give it this id. */
export const workspaceId = (tenant: string, key: string): string =>
  hash("sha256", `${tenant}\n${key}`).slice(0, 32);

/**
 * The id of the workspace that a checkout belongs to. Its remote finds it, and so does its repository's
 * place on this machine, so adding or changing a remote loses nothing. Each user has keys of their own, so no
 * one can redirect another's. Users meet in a workspace because its remote gives its id.
 */
export async function workspaceOf(db: Db, services: Services, checkout: string): Promise<string> {
  const { tenant } = services.caller;
  const keys = [...new Set(keysOf(checkout, services.machine))];
  const owner = ownerOf(services.caller);
  const own = db
    .selectFrom("workspace_keys")
    .selectAll()
    .where((row) => row.and(owner));
  const rows = await own.where("key", "in", keys).execute();
  const known = keys.flatMap((key) => rows.filter((row) => row.key === key));
  const [first] = known;
  if (first && keys.every((_, index) => known[index]?.workspace === first.workspace)) return first.workspace;

  const remotes = await own.where("key", "like", `${REMOTE}%`).execute();
  const hasRemote = (id: string) => remotes.some((row) => row.workspace === id);
  // A folder alone does not lead to a workspace that has a remote: another project has moved into it.
  const found = known.find(({ key, workspace }) =>
    hasRemote(workspace) ? !key.startsWith(FOLDER) : !keys.some(isRemote),
  );
  const workspace = found?.workspace ?? workspaceId(tenant, keys[0] ?? "");
  for (const { workspace: other } of known)
    if (other !== workspace && !hasRemote(other)) await merge(db, tenant, other, workspace);
  await db
    .insertInto("workspace_keys")
    .values(keys.map((key) => ({ ...owner, key, workspace })))
    .onConflict((row) => row.columns(["tenant", "user_name", "key"]).doUpdateSet({ workspace }))
    .execute();
  return workspace;
}

/** A repository that had no remote has been given one, and joins the workspace of that remote. */
async function merge(db: Db, tenant: string, from: string, into: string): Promise<void> {
  // The keys go last, so that the next command finishes a merge that was cut short.
  for (const table of ["scopes", "sessions", "workspace_keys"] as const)
    await db
      .updateTable(table)
      .set({ workspace: into })
      .where((row) => row.and({ tenant, workspace: from }))
      .execute();
}

/** What a checkout is known by, the most telling first. A clone of a local folder takes that folder's keys. */
function keysOf(checkout: string, machine: string, visited: string[] = []): string[] {
  const repository = realpathSync.native(repositoryAt(checkout)?.commonDir ?? checkout);
  if (visited.includes(repository)) return [];
  // With times of birth, so that whatever is later made at the same path is something else.
  const identity = (path: string) => `${statSync(path).birthtimeMs}:${machine}:${path}`;
  // Without `.git`, so that `git init` in a folder that is already known changes nothing.
  const folder = basename(repository) === ".git" ? dirname(repository) : repository;
  const own = [`made:${identity(repository)}`, FOLDER + identity(folder)];
  const remote = remoteOf(repository);
  if (!remote) return own;
  if (NETWORK_URL.test(remote)) return [REMOTE + normalised(remote), ...own];
  const origin = resolve(checkout, remote.replace(/^file:\/\//, ""));
  return [...(isDirectory(origin) ? keysOf(origin, machine, [...visited, repository]) : []), ...own];
}

/** The address of `origin`, or else of the first remote. Reading the file is far quicker than starting git. */
function remoteOf(repository: string): string | undefined {
  const config = join(repository, "config");
  if (!existsSync(join(repository, "HEAD")) || !existsSync(config)) return undefined;
  const remotes = [...readFileSync(config, "utf8").matchAll(REMOTE_URL)];
  return (remotes.find(([, name]) => name === "origin") ?? remotes[0])?.[2];
}

/** One spelling for a repository's HTTPS and SSH addresses, with no credentials in it. */
const normalised = (url: string): string =>
  url
    .replace(/^[\w+]+:\/\/(?:[^/]*@)?([^/:]*)(?::\d+)?/, "$1")
    .replace(/^(?:[^/:]*@)?([^/:]+):\/?/, "$1/")
    .replace(/(?:\.git)?\/*$/, "")
    .toLowerCase();
