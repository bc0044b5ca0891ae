import { existsSync } from "node:fs";
import { join } from "node:path";
import { MusterError } from "../../core/errors.ts";
import type { HostOptions } from "../../core/host.ts";
import type { Identity } from "../../core/identity.ts";
import { openServices, ownerOf, type Services } from "../../store/services.ts";
import { moveMemories } from "./move-memories.ts";
import { moveSessions } from "./move-sessions.ts";
import { moveWorkspaces } from "./move-workspaces.ts";
import type { Moving } from "./moving.ts";
import type { MoveReport } from "./types.ts";

/** Copies one user's part of the home's SQLite store to the team's, where it belongs to the login's user. */
export function moveUp(options: HostOptions & Identity, source: Identity): Promise<MoveReport> {
  return withServices(options, async (team) => {
    const { home, cwd, env } = team;
    if (!existsSync(join(home, "muster.db")))
      throw new MusterError("not-found", `There is no SQLite store in ${home}, and so nothing to copy.`);
    const release = await team.store.tryLock("move");
    if (!release) throw new MusterError("busy", "Another `muster team move` is running for this user.");
    // This `env` no longer names the team's database.
    return withServices({ home, cwd, env, ...source }, (local) => copy(local, team)).finally(release);
  });
}

async function withServices<Result>(
  options: HostOptions & Identity,
  work: (it: Services) => Promise<Result>,
) {
  const services = await openServices(options);
  return work(services).finally(() => services.store.close());
}

async function copy(local: Services, team: Services): Promise<MoveReport> {
  const earlier = await team.store.db
    .selectFrom("moved")
    .select(["uid", "version"])
    .where((row) => row.and(ownerOf(team.caller)))
    .execute();
  const moving: Moving = {
    local,
    team,
    earlier: new Map(earlier.map(({ uid, version }) => [uid, version])),
    workspaces: await moveWorkspaces(local, team),
    sessionIds: new Map(),
    report: { sessions: { copied: 0, known: 0 }, memories: { copied: 0, known: 0, shared: 0 }, notes: [] },
  };
  await moveSessions(moving);
  await moveMemories(moving);
  const { sessions, memories, notes } = moving.report;
  if (sessions.copied + sessions.known + memories.copied + memories.known + notes.length === 0)
    notes.push(
      `SQLite holds nothing for the user "${local.caller.user}" in the tenant "${local.caller.tenant}". --from-user and --from-tenant choose others.`,
    );
  return moving.report;
}
