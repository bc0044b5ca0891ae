import { randomUUID } from "node:crypto";
import type { Owned } from "../schema.ts";
import type { Db } from "../store.ts";
import { type Backend, living } from "./backend.ts";
import { type Link, runOn } from "./link.ts";

/** A restart ends every connection. Those who held a lock get this long to come back for it. */
const RESTART_GRACE = "10 seconds";

const TAKE = `
  insert into locks values ($1, $2, $3, $4, pg_backend_pid(), $5, now())
  on conflict (tenant, user_name, name) do update
    set holder = excluded.holder, pid = excluded.pid, token = excluded.token, taken_at = now()
    where locks.holder = excluded.holder or not (
      exists (select from ${living("locks.pid", "locks.token")})
      or pg_postmaster_start_time() between greatest(locks.taken_at, now() - interval '${RESTART_GRACE}') and now()
    )`;

/**
 * A lock is a row that names a living server process. An advisory lock would be simpler, but any login
 * can take any of those, whereas a row is held to its user like every other.
 */
export class Locks {
  /** The names of the locks that are held, by the id of each taking. */
  private readonly held = new Map<string, string>();

  constructor(
    private readonly link: Link,
    private readonly db: Db,
    private readonly owner: Owned,
  ) {}

  async tryLock(name: string): Promise<(() => Promise<void>) | null> {
    const holder = randomUUID();
    return this.alone(async () => {
      const { rowCount } = await this.link.repeatable((backend) => this.taking(backend, name, holder));
      if (!rowCount) return null;
      this.held.set(holder, name);
      this.link.restore = (backend) => this.retake(backend);
      return () => this.alone(() => this.release(name, holder));
    });
  }

  /** Waits for the connection, which a transaction may be using. */
  private alone<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.db.connection().execute(work);
  }

  private taking({ token }: Backend, name: string, holder: string) {
    return { text: TAKE, values: [this.owner.tenant, this.owner.user_name, name, holder, token] };
  }

  /** One that someone else has taken meanwhile stays theirs, and `sessions.writer` then refuses our appends. */
  private async retake(backend: Backend): Promise<void> {
    for (const [holder, name] of this.held) await runOn(backend, this.taking(backend, name, holder));
  }

  private async release(name: string, holder: string): Promise<void> {
    this.held.delete(holder);
    if (this.held.size === 0) this.link.restore = undefined;
    const text = "delete from locks where (tenant, user_name, name, holder) = ($1, $2, $3, $4)";
    const values = [this.owner.tenant, this.owner.user_name, name, holder];
    // With the server out of reach, the lock has gone with the connection.
    await this.link.repeatable(() => ({ text, values })).catch(() => {});
  }
}
