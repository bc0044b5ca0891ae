import type { Benchmark, BenchmarkOptions } from "./context/benchmark/types.ts";
import { type HostOptions, loadHost } from "./core/host.ts";
import type { Caller, Identity } from "./core/identity.ts";
import type { LedgerQuery, LedgerReport } from "./ledger/types.ts";
import type { Memories, SearchHit, SearchOptions } from "./memory/types.ts";
import type { Check, Runtime, RuntimeHost } from "./runtimes/contract.ts";
import { threadsApi } from "./session/adoption/api.ts";
import type { Threads } from "./session/adoption/types.ts";
import { sessionsApi } from "./session/api.ts";
import { changesApi } from "./session/changes/api.ts";
import type { FileChanges, Verdict } from "./session/changes/types.ts";
import { memoryApi } from "./session/memory/api.ts";
import { teamApi } from "./session/team/api.ts";
import type { Team } from "./session/team/types.ts";
import { reportTokens } from "./session/tokens.ts";
import type { Chat, ChatOptions, Sessions, TurnEvent, TurnOptions } from "./session/types.ts";
import type { Verification } from "./session/verify/types.ts";
import { openServices } from "./store/services.ts";

export type { Benchmark, BenchmarkOptions, Scores } from "./context/benchmark/types.ts";
export type * from "./core/changes.ts";
export { type ErrorCode, MusterError } from "./core/errors.ts";
export * from "./core/events.ts";
export type { Message } from "./core/messages.ts";
export { CONTEXT_MODES, type ContextMode, FOLD_PROFILES, type FoldProfile } from "./core/options.ts";
export type { Tool } from "./core/tools.ts";
export { promptTokens, totalTokens, type Usage } from "./core/usage.ts";
export * from "./ledger/types.ts";
export type * from "./memory/types.ts";
export type * from "./runtimes/contract.ts";
export type * from "./session/adoption/types.ts";
export type * from "./session/changes/types.ts";
export type * from "./session/team/types.ts";
export type * from "./session/transfer/types.ts";
export type * from "./session/types.ts";
export type * from "./session/verify/types.ts";

export interface MusterOptions extends HostOptions, Identity {
  /** Runtimes of your own, chosen by name like the built-in ones. */
  runtimes?: Runtime[];
}

export interface Muster {
  readonly caller: Caller;
  readonly sessions: Sessions;
  /** The threads in the runtimes' own files. */
  readonly threads: Threads;
  readonly changes: FileChanges;
  readonly memory: Memories;
  /** Opens a session for several turns. */
  chat(options?: ChatOptions): Promise<Chat>;
  /** Opens a session, runs one turn as `Chat.turn` does, and lets the session go. */
  turn(prompt: string, options?: ChatOptions & TurnOptions): AsyncIterable<TurnEvent>;
  /** Searches the caller's prompts, replies, commands and tool output, in every session. Best first. */
  search(query: string, options?: SearchOptions): Promise<SearchHit[]>;
  /** Serves the memory tools over MCP on stdin and stdout, as the caller or a session, until stdin ends. */
  serveMcp(options?: { session?: string }): Promise<void>;
  tokens(query?: LedgerQuery): Promise<LedgerReport>;
  /** Checks the database, and the chains, receipts and ledger of the caller's sessions. */
  verify(): Promise<Verification>;
  /** Interrupts any running turn, stops the runtimes and closes the store. */
  close(): Promise<void>;
}

export async function openMuster(options: MusterOptions = {}): Promise<Muster> {
  const services = await openServices(options);
  const chats = new Set<Chat>();

  async function chat(chatOptions: ChatOptions = {}) {
    const [{ OpenChat }, runtimes] = await Promise.all([
      import("./session/turn/chat.ts"),
      loadRuntimes(services, options),
    ]);
    const opened = await OpenChat.open(services, runtimes, chatOptions);
    chats.add(opened);
    opened.onClosed = () => chats.delete(opened);
    return opened;
  }

  return {
    caller: services.caller,
    sessions: sessionsApi(services, () => loadRuntimes(services, options)),
    threads: threadsApi(services, () => loadRuntimes(services, options)),
    changes: changesApi(services),
    memory: memoryApi(services),
    chat,
    async *turn(prompt, turnOptions) {
      yield* (await chat(turnOptions)).lastTurn(prompt, turnOptions);
    },
    search: async (query, filter) =>
      (await import("./session/memory/search.ts")).searchSessions(services, query, filter),
    serveMcp: async ({ session } = {}) =>
      (await import("./session/memory/mcp.ts")).serveMcp(services, session),
    tokens: (query) => reportTokens(services, query),
    verify: async () => (await import("./session/verify/verify.ts")).verifyStore(services),
    async close() {
      await Promise.all([...chats].map((opened) => opened.close()));
      await services.store.close();
    },
  };
}

/** Manages the team's PostgreSQL database. Each call makes its own connection. */
export const team = (options: MusterOptions = {}): Team => teamApi(options);

/** Says whether `directory` is in the state after a receipt's turn, before it, or neither. Needs no store. */
export async function verifyReceipt(receipt: string, directory: string): Promise<Verdict> {
  return (await import("./observer/verify.ts")).verifyReceipt(receipt, directory);
}

/** Scores the folding code and its baselines. Calls no model, and opens the store only for `sessions`. */
export async function benchmark(options: MusterOptions & BenchmarkOptions = {}): Promise<Benchmark> {
  return (await import("./session/benchmark.ts")).benchmark(options);
}

export interface RuntimeReport {
  runtime: string;
  ready: boolean;
  /** A new session would run on it. */
  isDefault: boolean;
  checks: Check[];
}

/** Whether each runtime, or `only` one, could run a turn. Needs no store, and calls no model or network. */
export async function checkRuntimes(
  options: MusterOptions & { only?: string } = {},
): Promise<RuntimeReport[]> {
  const runtimes = await loadRuntimes(await loadHost(options), options);
  const chosen = options.only === undefined ? runtimes.all : [runtimes.get(options.only)];
  return Promise.all(
    chosen.map(async (runtime) => {
      const checks = await runtime.check();
      const ready = checks.every((check) => check.status !== "fail");
      return { runtime: runtime.name, ready, isDefault: runtime.name === runtimes.defaultName(), checks };
    }),
  );
}

/** Most commands start no runtime, and need not load one. */
async function loadRuntimes({ settings, env, home }: RuntimeHost, options: MusterOptions) {
  const { Runtimes } = await import("./runtimes/registry.ts");
  return new Runtimes({ settings, env, home }, options.runtimes);
}
