import { hash } from "node:crypto";
import { isAbsolute } from "node:path";
import type { Services } from "../../store/services.ts";
import { isDirectory, type Place, placeOf } from "../checkout.ts";

const exists = (cwd: string): boolean => isAbsolute(cwd) && isDirectory(cwd);

/** Where a thread's session runs. A directory that is gone is a workspace of its own, and shares no memories. */
export function placeFor(services: Services, cwd: string | null | undefined): Place & { workspace?: string } {
  if (cwd && exists(cwd)) return placeOf(cwd);
  const gone = cwd && !cwd.includes("\0") ? cwd : "(unknown)";
  const workspace = hash("sha256", `${services.caller.tenant}\ngone:${services.machine}:${gone}`);
  return { cwd: gone, checkout: gone, workspace: workspace.slice(0, 32) };
}

/** A test of whether a thread ran in the checkout that Muster runs in. */
export function isHere(services: Services): (cwd: string | null | undefined) => boolean {
  const { checkout } = placeOf(services.cwd);
  return (cwd) => typeof cwd === "string" && exists(cwd) && placeOf(cwd).checkout === checkout;
}
