import { userInfo } from "node:os";
import { checkLabel } from "./options.ts";

export interface Identity {
  tenant?: string;
  user?: string;
  roles?: string[];
}

/** Who is asking. `roles` is `null` when nothing states them, which takes no role from a session. */
export interface Caller {
  tenant: string;
  user: string;
  roles: string[] | null;
}

export function identify(given: Identity, configured: Identity): Caller {
  const tenant = given.tenant ?? configured.tenant ?? "local";
  const user = given.user ?? configured.user ?? userInfo().username;
  const roles = given.roles ?? configured.roles;
  checkLabel("tenant", tenant);
  checkLabel("user", user);
  for (const role of roles ?? []) checkLabel("role", role);
  return { tenant, user, roles: roles ? [...new Set(roles)].sort() : null };
}
