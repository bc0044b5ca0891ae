import { MusterError, messageOf } from "../../core/errors.ts";
import type { Services } from "../../store/services.ts";
import { ownSessions } from "../find.ts";
import { withLock } from "../lock.ts";
import { liveThreads } from "../threads.ts";
import type { BatchIndexer } from "./batch-indexer.ts";
import { follow, isUnchanged, type Taken } from "./follow.ts";
import type { Watch } from "./intake.ts";
import { createSessions, type Newcomer, readNewcomer } from "./new-sessions.ts";
import { type Candidate, cwdOf } from "./plan.ts";
import { isLetGo } from "./survey.ts";
import type { Adoption } from "./types.ts";

/** Takes threads in, one after another. New ones wait until there are enough of them for a commit. */
export class Adopter {
  readonly reports: Adoption[] = [];
  private readonly waiting: (Newcomer & { report: Adoption; watch: Watch })[] = [];

  constructor(
    private readonly services: Services,
    private readonly indexer: BatchIndexer,
    private readonly name: string | undefined,
  ) {}

  async take(candidate: Candidate, watch: Watch): Promise<void> {
    const { file, runtime, known, description } = candidate;
    const [id, cwd, session] = [file.id, cwdOf(candidate), known?.name ?? null];
    const report: Adoption = { id, runtime, cwd, session, status: "unchanged", turns: 0, damage: [] };
    this.reports.push(report);
    if (description.error) {
      Object.assign(report, { status: "failed", error: description.error });
    } else if (!known || isLetGo(candidate)) {
      const newcomer = await reporting(report, () => readNewcomer(this.services, candidate, watch));
      if (newcomer) this.waiting.push({ ...newcomer, report, watch });
      if (this.waiting.reduce((sum, { intake }) => sum + intake.fullness, 0) >= 1) await this.commit();
    } else if (!isUnchanged(known, candidate)) {
      await this.commit();
      await this.goOn(known.session_id, candidate, report, watch);
    }
  }

  /** Stores the threads that are waiting. */
  async commit(): Promise<void> {
    const newcomers = this.waiting.splice(0);
    if (newcomers.length === 0) return;
    const sessions = await createSessions(this.services, this.indexer, newcomers, this.name);
    for (const [index, { candidate, intake, report, watch }] of newcomers.entries()) {
      const session = sessions[index];
      if (!session) {
        Object.assign(report, { status: "busy", error: "Another process has just adopted it." });
        continue;
      }
      Object.assign(report, { status: "adopted", session: session.name, cwd: session.cwd });
      add(report, intake);
      if (!intake.done) await this.goOn(session.id, candidate, report, watch);
    }
  }

  /** Reads on from where a session's thread was left. */
  private async goOn(sessionId: number | null, candidate: Candidate, report: Adoption, watch: Watch) {
    const { services } = this;
    const session = await ownSessions(services).selectAll().where("id", "=", sessionId).executeTakeFirst();
    if (!session) return;
    await reporting(report, () =>
      withLock(services, session, { wait: false, signal: watch.signal }, async (log) => {
        const threads = await liveThreads(services, log.session);
        const thread = threads.find(({ native_id }) => native_id === candidate.file.id);
        if (thread) add(report, await follow(log, thread, candidate, watch));
      }),
    );
  }
}

function add(report: Adoption, { turnsAdded, eventsAdded, damage }: Taken): void {
  report.turns += turnsAdded;
  report.damage.push(...damage);
  if (eventsAdded > 0 && report.status === "unchanged") report.status = "updated";
}

/** One thread's trouble goes in its report. An interruption, or a fault of the store, stops them all. */
async function reporting<Result>(report: Adoption, work: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof MusterError && error.code !== "busy") throw error;
    report.status = error instanceof MusterError ? "busy" : "failed";
    report.error = messageOf(error);
    return undefined;
  }
}
