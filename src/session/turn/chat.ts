import { Channel } from "../../core/channel.ts";
import { MusterError } from "../../core/errors.ts";
import { shellWord } from "../../core/shell.ts";
import type { Runtimes } from "../../runtimes/registry.ts";
import type { Services } from "../../store/services.ts";
import { FileWatch } from "../changes/watch.ts";
import { isDirectory, placeOf } from "../checkout.ts";
import { ownSessions, type Session } from "../find.ts";
import { lockSession, type SessionLock, withLock } from "../lock.ts";
import type { SessionLog } from "../log.ts";
import { firstPlaceHere } from "../places.ts";
import type { Chat, ChatOptions, ChatSettings, ChatSetup, TurnEvent, TurnOptions } from "../types.ts";
import { spentWithin } from "./budget.ts";
import { Connections } from "./connections.ts";
import { checkOptions, checkTurn, rememberedSettings } from "./options.ts";
import { mergedSettings, settingsIn, setupOf, setupOfNew } from "./setup.ts";
import { Turn } from "./state.ts";
import { createTarget, findTarget } from "./target.ts";
import { runTurn } from "./turn.ts";

const IDLE_MS = 10 * 60_000;
const WANTED_POLL_MS = 200;

type Emit = (event: TurnEvent) => void;
type Signalled = TurnOptions & { signal: AbortSignal };

/** Holds a session's lock for as long as its runtime is warm, since a thread has only one writer. */
export class OpenChat implements Chat {
  onClosed: (() => void) | undefined;
  private readonly connections: Connections;
  private readonly files = new FileWatch();
  private readonly closing = new AbortController();
  private isLast = false;
  private lock: SessionLock | undefined;
  private idleWatch: NodeJS.Timeout | undefined;
  /** The settings that wait for a new session's first turn. */
  private pending: ChatSettings = {};
  /** Turns and letting go take place one at a time. */
  private queue: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly services: Services,
    private readonly runtimes: Runtimes,
    private readonly options: ChatOptions,
    private session: Session | undefined,
  ) {
    this.connections = new Connections(services, runtimes, options.approve ?? null);
  }

  static async open(services: Services, runtimes: Runtimes, options: ChatOptions): Promise<OpenChat> {
    return new OpenChat(services, runtimes, options, await findTarget(services, options));
  }

  get name(): string | null {
    return this.session?.name ?? null;
  }

  async *turn(prompt: string, options: TurnOptions = {}): AsyncGenerator<TurnEvent> {
    checkTurn(prompt, options, this.runtimes);
    const events = new Channel<TurnEvent>();
    const left = new AbortController();
    const signal = AbortSignal.any([left.signal, this.closing.signal, options.signal ?? left.signal]);
    const emit: Emit = (event) => events.push(event);
    const work = () =>
      this.run(prompt.toWellFormed(), { ...options, ...mergedSettings(this.pending, options), signal }, emit);
    const done = this.enqueue(work);
    void this.queue.then(() => events.close());
    try {
      yield* events;
    } finally {
      left.abort();
      await done;
    }
  }

  /** Runs one more turn, and closes the chat. */
  async *lastTurn(prompt: string, options?: TurnOptions): AsyncGenerator<TurnEvent> {
    this.isLast = true;
    try {
      yield* this.turn(prompt, options);
    } finally {
      await this.close();
    }
  }

  async configure(options: TurnOptions = {}): Promise<ChatSetup> {
    const { services, runtimes } = this;
    checkOptions(options, runtimes);
    await this.enqueue(() => this.remember(options));
    if (this.session) return setupOf(this.session);
    const { session, cwd } = this.options;
    return setupOfNew(services, runtimes, { session, cwd, ...this.pending });
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.enqueue(() => this.letGo());
    this.onClosed?.();
  }

  private async remember(options: TurnOptions): Promise<void> {
    const { services, session, lock } = this;
    if (!session) {
      this.pending = mergedSettings(this.pending, options);
      return;
    }
    const save = (log: SessionLog) => log.update(rememberedSettings(log.session, options));
    if (Object.keys(settingsIn(options)).length > 0)
      await (lock ? save(await lock.log()) : withLock(services, session, options, save));
    const current = ownSessions(services).selectAll().where("id", "=", session.id);
    this.session = (await current.executeTakeFirst()) ?? session;
  }

  private async run(prompt: string, options: Signalled, emit: Emit): Promise<void> {
    const { services, connections, files, isLast } = this;
    if (options.signal.aborted) throw new MusterError("interrupted", "Interrupted. Nothing was sent.");
    clearInterval(this.idleWatch);
    try {
      const log = await this.openLog(prompt, options, emit);
      emit(await runTurn(new Turn({ services, log, connections, files, prompt, isLast, options, emit })));
      this.pending = {};
      this.watchWhileIdle();
    } catch (error) {
      await this.letGo();
      throw error;
    }
  }

  private async openLog(prompt: string, options: Signalled, emit: Emit): Promise<SessionLog> {
    const { services, runtimes } = this;
    const place = this.options.cwd === undefined ? undefined : placeOf(services.cwd, this.options.cwd);
    this.session ??= await createTarget(services, this.options, {
      prompt,
      runtime: runtimes.get(options.runtime ?? runtimes.defaultName(options.model)).name,
    });
    const onWait = (text: string) => emit({ type: "notice", text });
    this.lock ??= await lockSession(services, this.session, { ...options, onWait });
    const log = await this.lock.log();
    if (place) {
      // A turn that is refused must not move the session.
      await spentWithin(log, rememberedSettings(log.session, options).budget_usd);
      await log.moveTo(place);
    } else if (log.session.machine !== services.machine)
      await log.moveTo(await firstPlaceHere(services, log.session));
    this.session = log.session;
    if (isDirectory(log.session.cwd)) return log;
    throw new MusterError(
      "invalid",
      `The session's directory, ${log.session.cwd}, is gone.`,
      `Say where it is now: muster chat -c ${shellWord(log.session.name)} --cwd DIR`,
    );
  }

  private watchWhileIdle(): void {
    const idleAt = Date.now() + IDLE_MS;
    const check = async () => {
      if (Date.now() > idleAt || (await this.lock?.isWanted().catch(() => true))) await this.letGo();
    };
    this.idleWatch = setInterval(() => this.enqueue(check), WANTED_POLL_MS).unref();
  }

  private async letGo(): Promise<void> {
    clearInterval(this.idleWatch);
    await this.connections.close();
    this.files.close();
    await this.lock?.release();
    this.lock = undefined;
  }

  private enqueue(work: () => Promise<void>): Promise<void> {
    const done = this.queue.then(work);
    this.queue = done.catch(() => {});
    return done;
  }
}
