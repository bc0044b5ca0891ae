import { damageSince } from "../../checkpoint.ts";
import type { Connection, ConnectOptions, RuntimeEvent, TurnRequest } from "../../contract.ts";
import { WIND_DOWN_MS } from "../../endings.ts";
import { objectOf } from "../../json.ts";
import { type LoopbackServer, serveLoopback } from "../../mcp/loopback.ts";
import { withEnding } from "../ending.ts";
import { checkPromptSize, gone } from "../failures.ts";
import type { Install } from "../install.ts";
import { lateInstructions } from "../instructions.ts";
import { confinement, PROFILE } from "../overrides.ts";
import { codexSweeper } from "../placeholders.ts";
import { OWN_ID } from "../rollout/records.ts";
import { Client } from "./client.ts";
import { seedItems } from "./seed.ts";
import { openThread, type Thread } from "./thread.ts";
import { Turn } from "./turn.ts";

/** A thread held open in `codex app-server`. */
export class AppServerConnection implements Connection {
  private readonly client: Client;
  private readonly tools: Promise<LoopbackServer> | null;
  private readonly opening: Promise<Thread>;
  private readonly sweep: () => void;
  private thread: Thread | undefined;
  private turnId: unknown;
  /** The last turn completed, and no command or sub-agent of any turn can still be at work. */
  private isIdle = false;
  private checkpoint: string | undefined;

  constructor(
    install: Install,
    private readonly options: ConnectOptions,
  ) {
    this.sweep = codexSweeper(options);
    this.client = new Client(install, options.cwd, confinement(install, options));
    this.tools = options.tools.length > 0 ? serveLoopback(options.tools) : null;
    this.opening = openThread(this.client, install, options, this.tools);
    this.opening.catch(() => {});
  }

  async *run(request: TurnRequest): AsyncGenerator<RuntimeEvent> {
    const { signal } = request;
    const interrupt = () => this.interrupt();
    signal.addEventListener("abort", interrupt);
    this.isIdle = false;
    try {
      const ended = yield* withEnding({
        events: this.turn(request),
        signal,
        stop: () => this.close(),
        rolloutPath: () => this.thread?.path,
      });
      this.checkpoint = ended.checkpoint;
    } finally {
      signal.removeEventListener("abort", interrupt);
      this.turnId = undefined;
    }
  }

  async close(): Promise<void> {
    // An idle Codex has only its databases to close, which no one need wait for.
    if (this.isIdle) this.client.release();
    else await this.client.stop();
    // Even a turn that went well can leave stand-ins, from a sandboxed look-up that Codex cut short.
    this.sweep();
    await this.tools?.then((server) => server.close()).catch(() => {});
  }

  private async *turn({ prompt, history }: TurnRequest): AsyncGenerator<RuntimeEvent, boolean> {
    checkPromptSize(prompt);
    const thread = await this.opening;
    // Codex would go on from memory, and leave behind a file that it cannot resume.
    const damage = this.checkpoint && (await damageSince(thread.path, this.checkpoint));
    if (damage) throw gone(damage);
    const items = seedItems([...history, ...(this.thread ? [] : lateInstructions(this.options))]);
    this.thread = thread;
    yield { type: "thread", id: thread.id };

    const threadId = thread.id;
    if (items.length > 0) await this.client.request("thread/inject_items", { threadId, items });
    const { turn } = await this.client.request("turn/start", {
      threadId,
      input: [{ type: "text", text: prompt.toWellFormed() }],
      ...(thread.sandbox !== null && { permissions: PROFILE }),
      clientUserMessageId: `${OWN_ID}${Date.now()}`,
    });
    this.turnId = objectOf(turn).id;
    // The running turn keeps the profile.
    if (thread.sandbox !== null)
      await this.client.request("thread/settings/update", { threadId, sandboxPolicy: thread.sandbox });
    const completed = yield* new Turn(this.client, thread, this.options.approve).follow(this.turnId);
    this.isIdle = completed && !thread.progress.leftWork;
    return completed;
  }

  private interrupt(): void {
    const stop = () => this.client.stop();
    if (this.turnId === undefined) return void stop();
    this.client.request("turn/interrupt", { threadId: this.thread?.id, turnId: this.turnId }).catch(stop);
    setTimeout(stop, WIND_DOWN_MS).unref();
  }
}
