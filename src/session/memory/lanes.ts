import type { Held } from "../../memory/lanes.ts";
import type { Viewer } from "../../memory/sightings.ts";
import type { Services } from "../../store/services.ts";
import { placeOf } from "../checkout.ts";
import { findSession, ownSessions, rolesOf, type Session } from "../find.ts";
import { workspaceOf } from "./workspaces.ts";

type Laned = Pick<Session, "id" | "workspace" | "roles">;

/** What a reader must hold to see what was said in one of the caller's sessions. */
export function lanesOfRecord({ caller }: Services, session: Laned): Held {
  const { tenant, user } = caller;
  return { tenant, user, workspace: session.workspace, session: null, roles: rolesOf(session) };
}

/** The lanes that a session was created with, less any role that the caller's stated roles lack. */
export function heldBySession(services: Services, session: Laned): Held {
  const lanes = lanesOfRecord(services, session);
  return {
    ...lanes,
    session: session.id,
    roles: lanes.roles.filter((role) => services.caller.roles?.includes(role) ?? true),
  };
}

/** The lanes of the session `name`, or without one the caller's own, in the workspace that Muster runs in. */
export async function heldIn(services: Services, name?: string | null): Promise<Held> {
  if (name != null) return heldBySession(services, await findSession(services, name));
  const { caller, store, cwd } = services;
  const workspace = await workspaceOf(store.db, services, placeOf(cwd).checkout);
  return { ...caller, workspace, session: null, roles: caller.roles ?? [] };
}

/** The lanes of one of the caller's sessions as they stand now, or `undefined` if it is not the caller's. */
export async function heldById(services: Services, id: number): Promise<Held | undefined> {
  const session = await ownSessions(services).selectAll().where("id", "=", id).executeTakeFirst();
  return session && heldBySession(services, session);
}

/** Whom a tool acts for. An MCP client has no turn, and no thread that Muster knows of. */
export interface Agent {
  held: Held;
  turn: number | null;
  viewer: Viewer | null;
}

/** The agent that is running a session's turn on `runtime`. */
export async function agentOf(services: Services, sessionId: number, runtime: string): Promise<Agent> {
  const session = await ownSessions(services)
    .selectAll()
    .where("id", "=", sessionId)
    .executeTakeFirstOrThrow();
  const viewer = { session_id: sessionId, machine: services.machine, runtime };
  return { held: heldBySession(services, session), turn: session.turns, viewer };
}
