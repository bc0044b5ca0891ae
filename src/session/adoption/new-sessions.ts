import { ownerOf, type Services } from "../../store/services.ts";
import type { Db } from "../../store/store.ts";
import { createSession, createSessionAfter, nameTaken } from "../create.ts";
import type { Session } from "../find.ts";
import { SessionLog } from "../log.ts";
import { addThread } from "../threads.ts";
import type { BatchIndexer } from "./batch-indexer.ts";
import { Intake, type Watch } from "./intake.ts";
import { placeFor } from "./place.ts";
import type { Candidate } from "./plan.ts";
import { foreignReading } from "./reading.ts";

/** A thread that no session holds, with its first piece read. For most threads that is all of it. */
export interface Newcomer {
  candidate: Candidate;
  intake: Intake;
}

export async function readNewcomer(
  services: Services,
  candidate: Candidate,
  watch: Watch,
): Promise<Newcomer> {
  const intake = await Intake.open(services, candidate, foreignReading(), 0, watch);
  try {
    await intake.read();
    return { candidate, intake };
  } finally {
    await intake.close();
  }
}

/** Gives each thread a session, or `null` if another process has just done so. They share one commit. */
export function createSessions(
  services: Services,
  indexer: BatchIndexer,
  newcomers: Newcomer[],
  name?: string,
): Promise<(Session | null)[]> {
  return services.store.db.transaction().execute(async (tx) => {
    const sessions: (Session | null)[] = [];
    for (const newcomer of newcomers)
      sessions.push(
        (await claim(tx, services, newcomer)) ? await create(tx, services, indexer, newcomer, name) : null,
      );
    await indexer.write(tx);
    return sessions;
  });
}

/** A thread that was let go is forgotten, so that it can start anew. One that is live is not to be had. */
async function claim(tx: Db, { caller, machine }: Services, { candidate }: Newcomer): Promise<boolean> {
  const { runtime, file } = candidate;
  const row = await tx
    .selectFrom("threads")
    .select(["id", "retired", "session_id"])
    .where((row) => row.and({ ...ownerOf(caller), machine, runtime, native_id: file.id }))
    .executeTakeFirst();
  if (row && !row.retired && row.session_id !== null) return false;
  if (row) await tx.deleteFrom("threads").where("id", "=", row.id).execute();
  return true;
}

async function create(
  tx: Db,
  services: Services,
  indexer: BatchIndexer,
  { candidate, intake }: Newcomer,
  name?: string,
) {
  const { runtime, file, description } = candidate;
  const at = intake.startsAt ?? Math.floor(file.modifiedAt);
  const fields = { ...placeFor(services, description.cwd), runtime, created_at: at, last_used_at: at };
  const session = await (name === undefined
    ? createSessionAfter(tx, services, description.title || description.firstPrompt || "", fields)
    : createSession(tx, services, name, fields));
  if (!session) throw nameTaken(name ?? "");
  const log = new SessionLog(services, session, indexer);
  await intake.store(tx, log, await addThread(tx, services, session, { runtime, nativeId: file.id }));
  return log.session;
}
