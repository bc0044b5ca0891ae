import type { Database } from "../../core/database-url.ts";
import { MusterError } from "../../core/errors.ts";
import { type Caller, type Identity, identify } from "../../core/identity.ts";
import type { Schema } from "../schema.ts";
import type { OpenStore } from "../store.ts";
import { checkUsable, connect, notAMember } from "./connect.ts";
import { Locks } from "./locks.ts";
import { postgresText } from "./text-index.ts";

type Member = Schema["members"];

/** Opens the team's store. A member is who the login says; the owner may act as anyone, as on SQLite. */
export async function openPostgres(
  database: Database,
  given: Identity,
  configured: Identity,
): Promise<OpenStore> {
  const { db, link } = connect(database);
  try {
    const { login, owns } = await checkUsable(db);
    const member = await db.selectFrom("members").selectAll().where("login", "=", login).executeTakeFirst();
    if (!member && !owns) throw notAMember(login);
    const caller =
      member && !owns
        ? narrowed(member, given, configured)
        : identify(given, member ? identityOf(member) : configured);
    const locks = new Locks(link, db, { tenant: caller.tenant, user_name: caller.user });
    const { tenant, user } = given;
    return {
      caller,
      overseen: owns ? { ...(tenant && { tenant }), ...(user && { user_name: user }) } : undefined,
      store: {
        db,
        dialect: "postgres",
        text: postgresText,
        tryLock: (name) => locks.tryLock(name),
        close: () => db.destroy(),
      },
    };
  } catch (error) {
    await db.destroy();
    throw error;
  }
}

export function identityOf({ tenant, user_name, roles }: Member): Required<Identity> {
  return { tenant, user: user_name, roles: JSON.parse(roles) };
}

/** Asking for more than the login has is refused. Settings may be meant for SQLite, so they only take away. */
function narrowed(member: Member, given: Identity, configured: Identity): Caller {
  const own = identityOf(member);
  const caller = identify(given, {
    ...own,
    roles: own.roles.filter((role) => configured.roles?.includes(role) ?? true),
  });
  if (caller.tenant !== own.tenant || caller.user !== own.user)
    throw new MusterError(
      "refused",
      `The login "${member.login}" is the user "${own.user}" in the tenant "${own.tenant}", and no one else.`,
      "Leave out --tenant and --user.",
    );
  const lacking = caller.roles?.find((role) => !own.roles.includes(role));
  if (lacking === undefined) return caller;
  throw new MusterError(
    "refused",
    `The login "${member.login}" does not have the role "${lacking}".`,
    "The database's owner can give it with `muster team add`.",
  );
}
