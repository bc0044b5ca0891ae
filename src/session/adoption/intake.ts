import { textTokens } from "../../context/tokens.ts";
import { MusterError } from "../../core/errors.ts";
import { withoutBooked } from "../../ledger/requests.ts";
import { loadAfter } from "../../ledger/thread-load.ts";
import type { TranscriptBatch, TranscriptFile, Transcripts } from "../../runtimes/contract.ts";
import { ownerOf, type Services } from "../../store/services.ts";
import type { Db } from "../../store/store.ts";
import { type NewEvent, type SessionLog, wordsOf } from "../log.ts";
import { alternativeFor } from "../thread-cost.ts";
import { type Range, type Thread, updateThread } from "../threads.ts";
import type { Reading } from "./reading.ts";
import { noteSubagents, requestsIn } from "./subagents.ts";
import { Transcriber } from "./transcriber.ts";

/** About how much text one commit takes. It bounds both memory and how long other writers wait. */
const COMMIT_CHARACTERS = 1_000_000;
const COMMIT_EVENTS = 2000;
const LISTED_DAMAGE = 20;

/** A thread's file, with those of its sub-agents that hold something new. */
export interface Source {
  runtime: string;
  transcripts: Transcripts;
  file: TranscriptFile;
  subagents: TranscriptFile[];
}

export interface Watch {
  signal?: AbortSignal;
  onRead?(bytesRead: number): void;
}

/** One pass over what a transcript has gained. Each piece is committed with its cursor, so none comes in twice. */
export class Intake {
  done = false;
  turnsAdded = 0;
  eventsAdded = 0;
  private readonly listedDamage: string[] = [];
  private unlistedDamage = 0;
  private characters = 0;

  private constructor(
    private readonly source: Source,
    private readonly reading: Reading,
    private readonly transcriber: Transcriber,
    private readonly batches: AsyncIterator<TranscriptBatch>,
    private readonly watch: Watch,
  ) {}

  static async open({ settings }: Services, source: Source, reading: Reading, turns: number, watch: Watch) {
    const { runtime, transcripts, file } = source;
    const delegated = await requestsIn(transcripts, source.subagents);
    const { modifiedAt } = file;
    const transcriber = new Transcriber({ runtime, settings, reading, turns, modifiedAt, delegated });
    const batches = transcripts.read(file, reading.cursor)[Symbol.asyncIterator]();
    return new Intake(source, reading, transcriber, batches, watch);
  }

  /** When the piece that has been read begins. */
  get startsAt(): number | undefined {
    return this.transcriber.events[0]?.at;
  }

  /** How much of a commit that piece fills. */
  get fullness(): number {
    return Math.max(this.characters / COMMIT_CHARACTERS, this.transcriber.events.length / COMMIT_EVENTS);
  }

  get damage(): string[] {
    return this.unlistedDamage > 0
      ? [...this.listedDamage, `and ${this.unlistedDamage} more`]
      : this.listedDamage;
  }

  /** Reads the next piece. The store is not held meanwhile. */
  async read(): Promise<void> {
    const { transcriber, watch } = this;
    const { events } = transcriber;
    this.characters = 0;
    while (this.fullness < 1) {
      if (watch.signal?.aborted)
        throw new MusterError("interrupted", "Interrupted.", "Run it again to go on where it stopped.");
      const { done, value: batch } = await this.batches.next();
      if (done) {
        transcriber.finish();
        this.done = true;
        return;
      }
      const taken = events.length;
      for (const entry of batch.entries) transcriber.take(entry);
      for (const event of events.slice(taken)) this.characters += wordsOf(event).length;
      for (const message of transcriber.damage.splice(0))
        if (this.listedDamage.length < LISTED_DAMAGE) this.listedDamage.push(message);
        else this.unlistedDamage++;
      this.reading.cursor = batch.cursor;
      watch.onRead?.(batch.bytesRead);
    }
  }

  /** Stores the piece that has been read. */
  async store(tx: Db, log: SessionLog, thread: Thread): Promise<void> {
    const { services, session: before } = log;
    const { file, subagents } = this.source;
    const read = this.transcriber.events.splice(0);
    const events = await withoutBooked(tx, ownerOf(services.caller), read);
    if (events.length > 0) await log.appendIn(tx, events);
    const { session } = log;
    this.turnsAdded += session.turns - before.turns;
    this.eventsAdded += events.length;

    const spoke = events.some(({ type }) => type !== "usage");
    await updateThread(tx, thread, {
      seen: spoke ? joined(thread.seen, [before.last_seq + 1, session.last_seq]) : thread.seen,
      load: this.loadAfter(log, thread, read),
      reading: JSON.stringify(this.reading),
      path: file.path,
      size: this.done ? file.size : null,
    });
    if (this.done) await noteSubagents(tx, services, thread, subagents);
  }

  /** Lets go of the file, if it has not been read to its end. */
  async close(): Promise<void> {
    await this.batches.return?.();
  }

  private loadAfter({ session, services }: SessionLog, { load }: Thread, events: NewEvent[]) {
    const requests = this.transcriber.requests.splice(0);
    if (requests.length === 0) return load;
    const firstRequest = events.findIndex(({ type }) => type === "usage");
    const sent = events.slice(0, firstRequest).reduce((sum, event) => sum + textTokens(wordsOf(event)), 0);
    const { folded } = alternativeFor(session, this.reading.model, services.settings);
    return loadAfter(load, requests, { sent, folded, now: this.reading.at ?? this.source.file.modifiedAt });
  }
}

function joined(ranges: Range[], [from, to]: Range): Range[] {
  const last = ranges.at(-1);
  return last?.[1] === from - 1 ? [...ranges.slice(0, -1), [last[0], to]] : [...ranges, [from, to]];
}
