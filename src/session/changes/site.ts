import { hash } from "node:crypto";
import { type Site, siteOf } from "../../observer/site.ts";
import type { Services } from "../../store/services.ts";
import type { Session } from "../find.ts";

/** A session observes its own directory. One home can serve several stores, so no single id names its copies. */
export function siteFor({ home, settings }: Services, { id, uid, tenant, user_name, cwd }: Session): Site {
  const session = hash("sha256", JSON.stringify([id, uid, tenant, user_name])).slice(0, 32);
  return siteOf({ home, session, directory: cwd, settings: settings.observer });
}

export function eraseCopies(services: Services, session: Session): void {
  const site = siteFor(services, session);
  site.storage.erase(site.session, site.tree.root);
}
