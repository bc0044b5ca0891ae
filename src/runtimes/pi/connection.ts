import { rm } from "node:fs/promises";
import { messageOf } from "../../core/errors.ts";
import type { Failure } from "../../core/events.ts";
import { checkpointOf } from "../checkpoint.ts";
import { diagnose } from "../checks.ts";
import type {
  Connection,
  ConnectOptions,
  Ended,
  RuntimeEvent,
  RuntimeHost,
  TurnRequest,
} from "../contract.ts";
import { failed, lostThread } from "../endings.ts";
import { PiProcess } from "./process.ts";
import { MINIMUM_VERSION, piProgram } from "./program.ts";
import { createThread, reopenThread } from "./thread-file.ts";
import { LiveTurn, piFailure } from "./turn.ts";

export class PiConnection implements Connection {
  private started: Promise<PiProcess | Failure>;
  /** `null` until a turn has put something in the thread. */
  private resume: ConnectOptions["resume"];
  private used = false;

  constructor(
    private readonly host: RuntimeHost,
    private readonly options: ConnectOptions,
  ) {
    this.resume = options.resume;
    this.started = this.start();
  }

  async *run(request: TurnRequest): AsyncGenerator<RuntimeEvent> {
    const pi = await this.current();
    if (!(pi instanceof PiProcess)) {
      yield failed(pi);
      return;
    }
    const turn = new LiveTurn(pi, request);
    let ended: Ended | undefined;
    try {
      ended = (yield* turn.events()) ?? failed(await this.explainExit(pi));
    } finally {
      if (turn.accepted) this.resume ??= { id: pi.thread.id, checkpoint: null };
      if (ended?.status !== "completed") await this.close();
    }
    const checkpoint = await checkpointOf(pi.thread.path);
    if (this.resume && checkpoint) this.resume = { id: pi.thread.id, checkpoint };
    yield { ...ended, checkpoint };
  }

  async close(): Promise<void> {
    const pi = await this.started;
    if (!(pi instanceof PiProcess)) return;
    await pi.stop("SIGTERM");
    if (!this.resume) await rm(pi.thread.path, { force: true }).catch(() => {});
  }

  private async start(): Promise<PiProcess | Failure> {
    const { host, options, resume } = this;
    try {
      const thread = resume ? await reopenThread(host, resume, options.cwd) : createThread(host, options.cwd);
      if ("gone" in thread) return lostThread("Pi", thread.gone);
      return new PiProcess(host, options, thread);
    } catch (error) {
      return { kind: "other", message: `Pi's thread could not be opened: ${messageOf(error)}` };
    }
  }

  /** Pi reads its file once, so it starts again if the file has changed since its last turn, or if it has died. */
  private async current(): Promise<PiProcess | Failure> {
    const pi = await this.started;
    const isFirstTurn = !this.used;
    this.used = true;
    if (isFirstTurn || !(pi instanceof PiProcess)) return pi;
    if (pi.isAlive && (await checkpointOf(pi.thread.path)) === this.resume?.checkpoint) return pi;
    await this.close();
    this.started = this.start();
    return this.started;
  }

  private async explainExit(pi: PiProcess): Promise<Failure> {
    const { failure } = await pi.child.exited;
    if (failure.kind !== "other" || pi.hasAnswered) return failure;
    return diagnose(piProgram(this.host), MINIMUM_VERSION, this.host.env, piFailure(failure.message));
  }
}
