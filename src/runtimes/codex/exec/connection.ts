import { runCommand } from "../../checks.ts";
import type { Connection, ConnectOptions, RuntimeEvent, TurnRequest } from "../../contract.ts";
import { type JsonObject, objectOf } from "../../json.ts";
import { isCompressed } from "../../json-records.ts";
import { type LoopbackServer, serveLoopback } from "../../mcp/loopback.ts";
import { withQuotedHistory } from "../../quoted-history.ts";
import { withEnding } from "../ending.ts";
import { checkPromptSize, earlyExit, Failed, gone, turnFailure } from "../failures.ts";
import type { Install } from "../install.ts";
import { lateInstructions } from "../instructions.ts";
import { codexSweeper } from "../placeholders.ts";
import { Progress } from "../progress.ts";
import { resumePatiently, verifyThread } from "../resume.ts";
import { lastModelOf } from "../rollout/describe.ts";
import type { TailStart } from "../rollout/tail.ts";
import { type ExecProcess, startExec, usersConfig } from "./process.ts";

type Launch = ExecProcess & { start: Omit<TailStart, "id">; sweep(): void };

/** A thread driven by one `codex exec --json` a turn. */
export class ExecConnection implements Connection {
  private readonly tools: Promise<LoopbackServer> | null;
  private resume: ConnectOptions["resume"];
  /** The first turn's process, which boots while the caller gets the prompt ready. */
  private early: Promise<Launch> | undefined;
  private running: ExecProcess | undefined;
  private threadId: string | undefined;
  private closed = false;

  constructor(
    private readonly install: Install,
    private readonly options: ConnectOptions,
  ) {
    this.resume = options.resume;
    this.tools = options.tools.length > 0 ? serveLoopback(options.tools) : null;
    this.early = this.launch();
    this.early.catch(() => {});
  }

  async *run(request: TurnRequest): AsyncGenerator<RuntimeEvent> {
    const { signal } = request;
    const stop = () => this.close();
    signal.addEventListener("abort", stop);
    try {
      const rolloutPath = () => this.threadId && this.install.rollouts.find(this.threadId)?.path;
      const { checkpoint } = yield* withEnding({ events: this.turn(request), signal, stop, rolloutPath });
      if (this.threadId) this.resume = { id: this.threadId, checkpoint: checkpoint ?? null };
    } finally {
      signal.removeEventListener("abort", stop);
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.running?.child.stop("SIGINT");
    await this.tools?.then((server) => server.close()).catch(() => {});
  }

  private async launch(): Promise<Launch> {
    const { install, resume } = this;
    const file = resume && (await verifyThread(install.rollouts, resume));
    // Without a model, `exec resume` goes back to the configured one, which can cost a compaction.
    const model = this.options.model ?? (file && (await lastModelOf(file)));
    const config = await usersConfig(install);
    const tools = await this.tools;
    if (this.closed) throw new Failed({ kind: "other", message: "The connection to Codex is closed." });
    const start = file && isCompressed(file.path) ? { since: Date.now() } : { offset: file?.size };
    const sweep = codexSweeper(this.options);
    this.running = startExec(install, { ...this.options, model, resume }, config, tools);
    return { ...this.running, start, sweep };
  }

  private async *turn({ prompt, history }: TurnRequest): AsyncGenerator<RuntimeEvent, boolean> {
    const { install, resume, options } = this;
    const text = withQuotedHistory([...history, ...lateInstructions({ ...options, resume })], prompt);
    checkPromptSize(text);

    const { id, child, messages, start, sweep } = await resumePatiently(
      () => this.open(text),
      () => runCommand(install.program.command, ["unarchive", String(resume?.id)], install.env),
    );
    if (resume && id !== resume.id) throw gone("Codex answered with another one");
    this.threadId = id;
    yield { type: "thread", id };

    const progress = new Progress(install.rollouts, { id, ...start }, false);
    let last: JsonObject = {};
    for (let next = await messages.next(); !next.done; next = await messages.next()) {
      // Other `error` events are retries and warnings.
      if (next.value.type === "turn.completed" || next.value.type === "turn.failed") last = next.value;
      yield* progress.look();
    }
    yield* progress.endTurn();
    // `exec` exits without waiting for its sandboxes, its own look-ups' included.
    sweep();
    if (last.type === "turn.completed") return true;
    throw new Failed(last.type ? turnFailure(objectOf(last.error)) : (await child.exited).failure);
  }

  private async open(text: string): Promise<Launch & { id: string }> {
    const launching = this.early ?? this.launch();
    this.early = undefined;
    const launch = await launching;
    launch.child.end(text);
    for (let next = await launch.messages.next(); !next.done; next = await launch.messages.next())
      if (next.value.type === "thread.started") return { ...launch, id: String(next.value.thread_id) };
    const exit = await launch.child.exited;
    throw new Failed(this.closed ? exit.failure : await earlyExit(this.install, exit));
  }
}
