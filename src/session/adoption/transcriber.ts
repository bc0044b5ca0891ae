import type { Step, UsageReport } from "../../core/events.ts";
import type { Settings } from "../../core/settings.ts";
import { priced } from "../../ledger/prices.ts";
import type { TranscriptEntry } from "../../runtimes/contract.ts";
import type { NewEvent } from "../log.ts";
import type { Reading } from "./reading.ts";

export type Request = UsageReport & { at: number | null };

interface Setup {
  runtime: string;
  settings: Settings;
  /** Kept up to date. */
  reading: Reading;
  /** How many turns the session has. */
  turns: number;
  /** The time for a transcript that gives none. */
  modifiedAt: number;
  /** The requests of the thread's sub-agents, oldest first. Each goes to the turn that was running. */
  delegated: Request[];
}

/** Turns a transcript's entries into a session's events: it finds the turns, and leaves out Muster's own. */
export class Transcriber {
  /** These three fill up until the caller empties them. */
  readonly events: NewEvent[] = [];
  readonly damage: string[] = [];
  /** The thread's own requests outside Muster, whose sizes tell how large it has grown. */
  readonly requests: UsageReport[] = [];
  private readonly reading: Reading;
  private turns: number;

  constructor(private readonly setup: Setup) {
    this.reading = setup.reading;
    this.turns = setup.turns;
    this.reading.open &&= this.isLatest;
  }

  take(entry: TranscriptEntry): void {
    const { reading } = this;
    if (entry.type === "prompt") this.endTurn(entry.at ?? this.now);
    reading.at = plausible(entry.at) ?? reading.at;
    if (entry.type === "damage") this.damage.push(entry.message);
    else if (entry.type === "prompt") this.prompt(entry);
    else if (entry.type === "usage") this.request(entry);
    else if (reading.recorded) return;
    else if (entry.type === "compaction") this.aside({ type: "compaction", at: this.now });
    else if (entry.type !== "stopped") this.step(entry);
    else if (this.isLatest) Object.assign(reading, { stopped: entry.status, open: true });
  }

  /** The file ends here, for now. A turn that has no answer yet was cut off, or is still running. */
  finish(): void {
    const { reading } = this;
    if (reading.open && !reading.answered) reading.stopped ??= "interrupted";
    this.endTurn(Number.POSITIVE_INFINITY);
  }

  private get now(): number {
    return this.reading.at ?? Math.floor(this.setup.modifiedAt);
  }

  /** Whether the session's last turn is the one that the transcript is in. */
  private get isLatest(): boolean {
    return this.turns > 0 && this.reading.turn === this.turns;
  }

  private prompt({ text, own }: { text: string; own: boolean }): void {
    this.reading.recorded = own && !this.reading.foreign;
    if (this.reading.recorded) return;
    this.startTurn();
    this.events.push({ type: "prompt", text, at: this.now });
  }

  /** The rest of a turn that was read half-way joins it, unless the session has moved on since. */
  private step(step: Step): void {
    const { reading } = this;
    if (!this.isLatest) this.startTurn();
    reading.open = true;
    reading.answered = step.type === "reply";
    if (step.type !== "tool.result") reading.stopped = null;
    this.events.push({ ...step, at: this.now });
  }

  private request(request: Request): void {
    const { reading } = this;
    // With no id, there is no telling a request of Muster's own turn from the one that was booked live.
    if (reading.recorded && !request.requestId) return;
    this.spend(request);
    if (reading.recorded || request.source) return;
    reading.model = request.model;
    this.requests.push(request);
  }

  private spend(request: Request): void {
    const { runtime, settings } = this.setup;
    this.aside({ ...priced(request, runtime, settings), at: plausible(request.at) ?? this.now });
  }

  /** Adds an event that belongs to the last turn, and does not open it again. */
  private aside(event: NewEvent): void {
    if (this.turns === 0) this.startTurn();
    this.events.push(event);
  }

  private startTurn(): void {
    Object.assign(this.reading, { turn: ++this.turns, open: true, stopped: null, answered: false });
    this.events.push({ type: "turn.started", runtime: this.setup.runtime, origin: "outside", at: this.now });
  }

  private endTurn(nextPromptAt: number): void {
    const { runtime, delegated } = this.setup;
    const later = this.turns === 0 ? 0 : delegated.findIndex(({ at }) => (at ?? 0) >= nextPromptAt);
    for (const request of delegated.splice(0, later < 0 ? delegated.length : later)) this.spend(request);
    const { open, stopped, model } = this.reading;
    if (open)
      this.events.push({ type: "turn.ended", status: stopped ?? "completed", runtime, model, at: this.now });
    this.reading.open = false;
  }
}

const YEAR_10000 = Date.UTC(9999, 11, 31);

/** The ledger files a request under a calendar day, so a time must have one. */
const plausible = (at: number | null): number | null =>
  at !== null && at > 0 && at < YEAR_10000 ? Math.floor(at) : null;
