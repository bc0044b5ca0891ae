import { sql } from "kysely";
import { ownerOf, type Services } from "../../store/services.ts";
import { batches } from "../../store/store.ts";
import { isRemote, workspaceId } from "../memory/workspaces.ts";

const keysOf = ({ store, caller }: Services) =>
  store.db
    .selectFrom("workspace_keys")
    .select(["key", "workspace"])
    .where((row) => row.and(ownerOf(caller)));

/** Gives each local workspace the id that the team's clones of it have, and returns those by the local ids. */
export async function moveWorkspaces(local: Services, team: Services): Promise<Map<string, string>> {
  const theirs = new Map((await keysOf(team).execute()).map(({ key, workspace }) => [key, workspace]));
  const keys = await keysOf(local).orderBy(sql`rowid`).execute();
  // The latest remote names a workspace. Without one, its first key does.
  const naming = new Map<string, string>();
  for (const { key, workspace } of keys)
    if (isRemote(key) || !naming.has(workspace)) naming.set(workspace, key);
  const ids = new Map(
    [...naming].map(([id, key]) => [id, theirs.get(key) ?? workspaceId(team.caller.tenant, key)]),
  );
  const owner = ownerOf(team.caller);
  for (const batch of batches(keys))
    await team.store.db
      .insertInto("workspace_keys")
      .values(
        batch.map(({ key, workspace }) => ({ ...owner, key, workspace: ids.get(workspace) ?? workspace })),
      )
      .onConflict((row) => row.doNothing())
      .execute();
  return ids;
}
