import { MusterError } from "../core/errors.ts";
import { checkLabel } from "../core/options.ts";

/** What a reader must hold to see something. A lane that is `null` asks nothing. */
export interface Lanes {
  tenant: string;
  user: string | null;
  workspace: string | null;
  session: number | null;
  roles: string[];
}

/** What a person or a session holds. */
export interface Held extends Lanes {
  user: string;
  workspace: string;
}

/** The one rule of visibility, for every read and write: a reader holds all of the lanes, or sees nothing. */
export function holds(held: Held, lanes: Lanes): boolean {
  return (
    lanes.tenant === held.tenant &&
    (lanes.user === null || lanes.user === held.user) &&
    (lanes.workspace === null || lanes.workspace === held.workspace) &&
    (lanes.session === null || lanes.session === held.session) &&
    lanes.roles.every((role) => held.roles.includes(role))
  );
}

export const DEFAULT_SCOPES = ["user", "workspace"];

/** Lanes as people name them. */
export interface Scopes {
  user: boolean;
  workspace: boolean;
  session: string | null;
  roles: string[];
}

export function parseScopes(names: string[]): Scopes {
  const hint = "Choose from: tenant, workspace, user, role:NAME, session:NAME.";
  if (names.length === 0) throw new MusterError("invalid", "A memory needs at least one scope.", hint);
  const unknown = names.find((name) => !/^(?:tenant|user|workspace|(?:role|session):.+)$/s.test(name));
  if (unknown !== undefined) throw new MusterError("invalid", `There is no scope "${unknown}".`, hint);
  const named = (kind: string) =>
    [...new Set(names)]
      .filter((name) => name.startsWith(`${kind}:`))
      .map((name) => name.slice(kind.length + 1));
  const [session = null, another] = named("session");
  if (another)
    throw new MusterError("invalid", "A memory cannot be in two sessions, since neither holds both.");
  const roles = named("role").sort();
  for (const role of roles) checkLabel("role", role);
  return { user: names.includes("user"), workspace: names.includes("workspace"), session, roles };
}

/** The lanes that `scopes` mean to a writer, who must hold them. A session's lane includes its user's. */
export function lanesToWrite(held: Held, scopes: Scopes): Lanes {
  const lanes = {
    tenant: held.tenant,
    user: scopes.user || scopes.session !== null ? held.user : null,
    workspace: scopes.workspace ? held.workspace : null,
    session: scopes.session === null ? null : held.session,
    roles: scopes.roles,
  };
  if (holds(held, lanes)) return lanes;
  const role = scopes.roles.find((role) => !held.roles.includes(role));
  const hint =
    scopes.session === null
      ? "State it with --role, or under [identity] in config.toml."
      : "A session holds only the roles that it was created with.";
  throw new MusterError("refused", `Writing to "role:${role}" needs that role.`, hint);
}

export function scopeNames(lanes: Lanes, sessionName: string | null): string[] {
  const names = [
    ...(lanes.user !== null && lanes.session === null ? ["user"] : []),
    ...(lanes.workspace !== null ? ["workspace"] : []),
    ...lanes.roles.map((role) => `role:${role}`),
    ...(lanes.session !== null ? [`session:${sessionName}`] : []),
  ];
  return names.length > 0 ? names : ["tenant"];
}
