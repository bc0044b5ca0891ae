import {
  type Chat,
  type ChatOptions,
  type ChatSettings,
  type Muster,
  MusterError,
  promptTokens,
  type TurnEvent,
  type TurnOptions,
} from "../index.ts";
import type { Status } from "./status-line.ts";

type Changes = NonNullable<Parameters<Chat["configure"]>[0]>;

/** The session that the chat is in, and where it stood when last read. */
export class Conversation {
  /** The next turn starts a fresh thread. */
  fresh = false;
  /** The latest prompt as the record has it, which is without secrets. */
  lastPrompt = "";
  /** A notice that the briefing has given already, and the next turn need not repeat. */
  briefed: string | null = null;
  /** What was chosen for this session, which a new one takes over. */
  settings: ChatSettings = {};
  private current: { chat: Chat; status: Status } | undefined;

  /** `always` holds for every session and turn. */
  constructor(
    private readonly muster: Muster,
    private readonly always: ChatOptions & TurnOptions,
  ) {}

  get status(): Status {
    return this.opened.status;
  }

  /** `undefined` until a new session's first turn creates it. */
  get name(): string | undefined {
    return this.opened.chat.name ?? undefined;
  }

  /** The name of a session that has to exist by now. */
  get existing(): string {
    if (this.name !== undefined) return this.name;
    throw new MusterError("invalid", "This session has no turns yet.", "Send a prompt, or /resume another.");
  }

  /** Moves to another session. If that fails, the chat stays where it is. */
  async open({ context, ...options }: ChatOptions & Changes): Promise<void> {
    const chat = await this.muster.chat({ ...options, ...this.always });
    const fresh = context === "fresh";
    const setup = await chat.configure({ ...options, ...this.always, context: fresh ? undefined : context });
    await this.current?.chat.close();
    this.current = { chat, status: { ...setup, contextTokens: null, spent: null } };
    this.fresh = fresh;
    this.briefed = null;
    this.settings = {
      fold: options.fold,
      budgetUsd: options.budgetUsd,
      context: fresh ? undefined : context,
    };
    await this.configure();
  }

  async *turn(prompt: string, signal: AbortSignal): AsyncGenerator<TurnEvent> {
    const { chat, status } = this.opened;
    const context = this.fresh ? "fresh" : undefined;
    const { briefed } = this;
    this.briefed = null;
    for await (const event of chat.turn(prompt, { ...this.always, context, signal })) {
      if (event.type === "notice" && event.text === briefed) continue;
      if (event.type === "turn.started") status.name = event.session;
      if (event.type === "thread") this.fresh = false;
      if (event.type === "usage" && !event.source) status.contextTokens = promptTokens(event.usage);
      yield event;
    }
  }

  /** Changes any settings that are given, and reads the status again. */
  async configure(changes?: Changes): Promise<void> {
    const { opened } = this;
    const setup = await opened.chat.configure(changes);
    const session = this.name === undefined ? null : await this.muster.sessions.show(this.name, { count: 1 });
    const last = session?.turns.at(-1);
    // Where the runtime chooses the model, only a turn tells which.
    const seen = [last, opened.status].find((source) => source?.runtime === setup.runtime && source.model);
    this.lastPrompt = last?.prompt ?? "";
    this.settings = {
      ...this.settings,
      runtime: setup.runtime,
      model: setup.model ?? undefined,
      access: setup.access,
    };
    opened.status = {
      ...setup,
      model: setup.model ?? seen?.model ?? null,
      contextTokens: seen?.contextTokens ?? session?.outlook?.contextTokens ?? null,
      spent: session,
    };
  }

  /** Catches up with what other processes did to the session, and says whether it still exists. */
  async refresh(): Promise<boolean> {
    try {
      await this.configure();
      return true;
    } catch (error) {
      if (error instanceof MusterError && error.code === "not-found") return false;
      throw error;
    }
  }

  private get opened(): { chat: Chat; status: Status } {
    if (!this.current) throw new MusterError("failed", "No session is open.");
    return this.current;
  }
}
