import type {
  Recorded,
  SessionEvent,
  ThreadState,
  TurnEnded,
  TurnError,
  TurnStarted,
} from "../../core/events.ts";
import type { Services } from "../../store/services.ts";
import type { Db } from "../../store/store.ts";
import type { FileWatch } from "../changes/watch.ts";
import type { Session } from "../find.ts";
import type { SessionLog } from "../log.ts";
import type { TurnEvent, TurnOptions } from "../types.ts";
import type { Connections } from "./connections.ts";

export interface TurnSetup {
  services: Services;
  log: SessionLog;
  connections: Connections;
  files: FileWatch;
  prompt: string;
  /** No turn follows in this chat, so nothing need stay warm. */
  isLast: boolean;
  options: TurnOptions & { signal: AbortSignal };
  emit(event: TurnEvent): void;
}

/** A turn in progress: what it has recorded so far, and the means to record more or to stop. */
export class Turn {
  readonly services: Services;
  readonly log: SessionLog;
  readonly connections: Connections;
  readonly files: FileWatch;
  readonly prompt: string;
  readonly isLast: boolean;
  readonly options: TurnOptions;
  readonly emit: (event: TurnEvent) => void;
  /** This turn's events. Redaction is for storage, so these hold the real text. */
  readonly events: Recorded[] = [];
  thread: ThreadState | null = null;
  /** Muster's own reason for stopping the turn, if it had one. */
  stoppedBy: TurnError | undefined;
  private readonly stopper = new AbortController();

  constructor({ services, log, connections, files, prompt, isLast, options, emit }: TurnSetup) {
    this.services = services;
    this.log = log;
    this.connections = connections;
    this.files = files;
    this.prompt = prompt;
    this.isLast = isLast;
    this.options = options;
    this.emit = emit;
    if (options.signal.aborted) this.stop();
    options.signal.addEventListener("abort", () => this.stop(), { signal: this.signal });
  }

  get session(): Session {
    return this.log.session;
  }

  get signal(): AbortSignal {
    return this.stopper.signal;
  }

  stop(reason?: TurnError): void {
    if (!this.signal.aborted) this.stoppedBy = reason;
    this.stopper.abort();
  }

  /** Commits the prompt. No runtime gets it before this has returned. */
  async start(runtime: string): Promise<void> {
    const started = { type: "turn.started", runtime } as const;
    const prompt = { type: "prompt", text: this.prompt } as const;
    this.events.push(...(await this.log.append([started, prompt])));
    this.emit({ ...started, session: this.session.name, turn: this.session.turns });
    this.emit(prompt);
  }

  /** Commits an event and only then shows it, so that whatever was shown has been saved. */
  async record(
    event: Exclude<SessionEvent, TurnStarted | TurnEnded>,
    alongside?: (tx: Db) => Promise<unknown>,
  ): Promise<void> {
    this.events.push(...(await this.log.append([event], alongside)));
    this.emit(event);
  }

  notify(text: string): Promise<void> {
    return this.record({ type: "notice", text });
  }
}
