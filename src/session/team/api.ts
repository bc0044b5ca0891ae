import { type Database, databaseIn } from "../../core/database-url.ts";
import { MusterError } from "../../core/errors.ts";
import type { HostOptions } from "../../core/host.ts";
import type { Identity } from "../../core/identity.ts";
import type { Db } from "../../store/store.ts";
import type { Team } from "./types.ts";

type Admin = typeof import("../../store/postgres/admin.ts");

export function teamApi(options: HostOptions & Identity): Team {
  function database(): Database {
    const found = databaseIn(options.env ?? process.env);
    if (found) return found;
    throw new MusterError(
      "invalid",
      "A team needs a PostgreSQL database, and MUSTER_DATABASE_URL is not set.",
      "Set it to postgres://LOGIN:PASSWORD@HOST/DATABASE.",
    );
  }

  async function asOwner<Result>(work: (admin: Admin, db: Db) => Promise<Result>): Promise<Result> {
    const { db } = (await import("../../store/postgres/connect.ts")).connect(database());
    try {
      return await work(await import("../../store/postgres/admin.ts"), db);
    } finally {
      await db.destroy();
    }
  }

  return {
    init: () => asOwner((admin, db) => admin.initialise(db)),
    add: ({ login, ...identity }) => asOwner((admin, db) => admin.addMember(db, login, identity)),
    remove: (login) => asOwner((admin, db) => admin.removeMember(db, login)),
    list: () => asOwner((admin, db) => admin.listMembers(db)),
    async move(from = {}) {
      database();
      return (await import("./move.ts")).moveUp(options, from);
    },
  };
}
