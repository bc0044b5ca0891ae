import { MusterError } from "../../core/errors.ts";
import { shellWord } from "../../core/shell.ts";
import { ownerOf, type Services } from "../../store/services.ts";
import type { Db } from "../../store/store.ts";
import { createSession, createSessionAfter, nameTaken } from "../create.ts";
import { ownSessions, type Session } from "../find.ts";
import { withLock } from "../lock.ts";
import { SessionLog } from "../log.ts";
import { nameKey } from "../names.ts";
import { addThread, liveThreads } from "../threads.ts";
import { follow, isUnchanged, type Taken } from "./follow.ts";
import { Intake, type Watch } from "./intake.ts";
import { placeFor } from "./place.ts";
import type { Candidate } from "./plan.ts";
import { foreignReading } from "./reading.ts";
import { isLetGo } from "./survey.ts";
import type { Adoption } from "./types.ts";

type Options = Watch & { as?: string | undefined };

/** Makes a session of a thread, or brings the session that holds it up to date. `report` is filled in as it goes. */
export async function adoptOne(services: Services, candidate: Candidate, report: Adoption, options: Options) {
  const add = ({ turnsAdded, damage }: Taken) => {
    report.turns += turnsAdded;
    report.damage.push(...damage);
  };
  const { known } = candidate;
  if (!known || isLetGo(candidate)) {
    const { session, intake } = await start(services, candidate, options);
    Object.assign(report, { status: "adopted", session: session.name, cwd: session.cwd });
    add(intake);
    if (!intake.done) add(await goOn(services, session, candidate, options));
    return;
  }
  if (options.as !== undefined && nameKey(options.as) !== nameKey(known.name ?? ""))
    throw new MusterError(
      "invalid",
      `That thread is already the session "${known.name}".`,
      `To rename it: muster sessions rename ${shellWord(known.name ?? "")} ${shellWord(options.as)}`,
    );
  if (isUnchanged(known, candidate)) return;
  const session = await ownSessions(services)
    .selectAll()
    .where("id", "=", known.session_id)
    .executeTakeFirst();
  const taken = session && (await goOn(services, session, candidate, options));
  if (taken) add(taken);
  if (taken?.eventsAdded) report.status = "updated";
}

/** Creates the session together with the first piece of its record, which for most threads is all of it. */
async function start(services: Services, candidate: Candidate, options: Options) {
  const intake = await Intake.open(services, candidate, foreignReading(), 0, options);
  try {
    await intake.read();
    const session = await services.store.db.transaction().execute(async (tx) => {
      await claimThread(tx, services, candidate);
      const startsAt = intake.startsAt ?? Math.floor(candidate.file.modifiedAt);
      const log = new SessionLog(services, await sessionFor(tx, services, candidate, startsAt, options.as));
      const { runtime, file } = candidate;
      await intake.store(tx, log, await addThread(tx, services, log.session, { runtime, nativeId: file.id }));
      return log.session;
    });
    return { session, intake };
  } finally {
    await intake.close();
  }
}

async function goOn(services: Services, session: Session, candidate: Candidate, watch: Watch) {
  return withLock(services, session, { wait: false, signal: watch.signal }, async (log) => {
    const threads = await liveThreads(services, log.session);
    const thread = threads.find(({ native_id }) => native_id === candidate.file.id);
    if (!thread) throw new MusterError("busy", "The session has just moved to another thread.");
    return follow(log, thread, candidate, watch);
  });
}

/** A thread that was let go is forgotten, so that it can start anew. One that is live belongs to someone. */
async function claimThread(tx: Db, { caller, machine }: Services, { runtime, file }: Candidate) {
  const row = await tx
    .selectFrom("threads")
    .select(["id", "retired", "session_id"])
    .where((row) => row.and({ ...ownerOf(caller), machine, runtime, native_id: file.id }))
    .executeTakeFirst();
  if (!row) return;
  if (!row.retired && row.session_id !== null)
    throw new MusterError("busy", "Another process has just adopted it.");
  await tx.deleteFrom("threads").where("id", "=", row.id).execute();
}

async function sessionFor(tx: Db, services: Services, candidate: Candidate, at: number, name?: string) {
  const { title, firstPrompt, cwd } = candidate.description;
  const fields = { ...placeFor(services, cwd), runtime: candidate.runtime, created_at: at, last_used_at: at };
  if (name === undefined) return createSessionAfter(tx, services, title || firstPrompt || "", fields);
  const session = await createSession(tx, services, name, fields);
  if (!session) throw nameTaken(name);
  return session;
}
