import { randomUUID } from "node:crypto";
import { messageOf } from "../../core/errors.ts";
import type { Failure } from "../../core/events.ts";
import { placeholderSweeper } from "../access/placeholders.ts";
import { checkpointOf, damageSince } from "../checkpoint.ts";
import { diagnose } from "../checks.ts";
import { type Child, type ChildExit, startChild } from "../child.ts";
import type {
  Connection,
  ConnectOptions,
  Ended,
  RuntimeEvent,
  RuntimeHost,
  TurnRequest,
} from "../contract.ts";
import { COMPLETED, failed, INTERRUPTED, WIND_DOWN_MS } from "../endings.ts";
import { type JsonObject, objectOf } from "../json.ts";
import { withQuotedHistory } from "../quoted-history.ts";
import { INSTALL_SANDBOX, NO_SANDBOX } from "./access.ts";
import { answerControl } from "./control.ts";
import { busyWith, holdersOf } from "./holders.ts";
import { planLaunch } from "./launch.ts";
import { newPromptId } from "./messages.ts";
import { gone, resultFailure } from "./outcome.ts";
import { claudeProgram, MINIMUM_VERSION } from "./program.ts";
import { findTranscript, subagentUsage } from "./transcripts.ts";
import { Turn } from "./turn.ts";

/** One Claude Code process, which holds one thread for as many turns as it is given. */
export class ClaudeConnection implements Connection {
  private readonly id: string;
  private readonly child: Child;
  private readonly holders: JsonObject[];
  private readonly sandboxed: boolean;
  private readonly sweep: () => void;
  private notice: string | null;
  /** How the thread's file stood after the last turn. `undefined` until the thread has had one. */
  private checkpoint: string | null | undefined;
  private path: string | undefined;
  private turn: Turn | null = null;
  /** The result that ends the current turn. One that comes before any turn is a failure to start. */
  private result: JsonObject | null = null;
  private exit: ChildExit | null = null;
  private wake = () => {};

  constructor(
    private readonly host: RuntimeHost,
    private readonly options: ConnectOptions,
  ) {
    const { resume, tools, access } = options;
    this.id = resume?.id ?? randomUUID();
    this.checkpoint = resume?.checkpoint;
    this.holders = resume ? holdersOf(host, this.id) : [];
    const { sandboxed, systemPrompt, ...launch } = planLaunch(host, options, this.id);
    this.sweep = placeholderSweeper(launch.cwd);
    this.child = startChild(claudeProgram(host), { ...launch, onMessage: (line) => this.receive(line) });
    void this.child.exited.then((exit) => {
      this.exit = exit;
      this.wake();
    });
    this.sandboxed = sandboxed;
    this.notice = sandboxed || access === "full" ? null : `${NO_SANDBOX} ${INSTALL_SANDBOX}`;
    const sdkMcpServers = tools.length > 0 ? ["muster"] : [];
    this.control({ subtype: "initialize", appendSystemPrompt: systemPrompt(), sdkMcpServers });
  }

  run(request: TurnRequest): AsyncIterable<RuntimeEvent> {
    const stop = new AbortController();
    let verdict = INTERRUPTED;
    const turn = new Turn({ id: this.id, sandboxed: this.sandboxed }, (failure) => {
      verdict = failed(failure);
      stop.abort();
    });
    void this.play(turn, request, AbortSignal.any([request.signal, stop.signal]))
      .catch((error: unknown) => failed({ kind: "other", message: messageOf(error) }))
      .then((ended) => this.finish(turn, ended ?? verdict));
    return turn.events;
  }

  async close(): Promise<void> {
    await this.child.stop(this.turn ? "SIGTERM" : undefined);
    this.sweep();
  }

  /** Runs the turn to its end, which is `null` when `signal` cut it short. */
  private async play(
    turn: Turn,
    { history, prompt }: TurnRequest,
    signal: AbortSignal,
  ): Promise<Ended | null> {
    const obstacle = await this.obstacle();
    if (obstacle) return failed(obstacle);
    if (signal.aborted) return null;

    if (this.notice) turn.notice(this.notice);
    this.notice = null;
    this.turn = turn;
    const message = { role: "user", content: withQuotedHistory(history, prompt) };
    // Without `client_composed`, a leading slash runs a command and `@path` pulls in any file.
    this.child.send({ type: "user", uuid: newPromptId(), message, client_composed: true });
    const result = await this.nextResult(signal);

    const path = this.transcript();
    for (const agent of turn.subagents)
      for (const report of path ? await subagentUsage(path, agent) : []) turn.meter.book(report);
    turn.meter.settle(result ?? {});

    const failure = result ? resultFailure(result, turn.omens) : this.exit?.failure;
    if (signal.aborted && (failure || !turn.accepted)) return null;
    if (!failure) return COMPLETED;
    if (result || turn.accepted) return failed(failure);
    return failed(await diagnose(claudeProgram(this.host), MINIMUM_VERSION, this.host.env, failure));
  }

  /** Why the thread must not be given a prompt. Claude Code would resume a damaged file without a word. */
  private async obstacle(): Promise<Failure | null> {
    if (this.checkpoint === undefined) return null;
    const path = this.transcript();
    if (this.exit?.error) return this.exit.failure;
    const damage = path ? await damageSince(path, this.checkpoint) : "its file is missing";
    return damage ? gone(damage) : busyWith(this.holders.splice(0));
  }

  /** `null` when the process ends without one. */
  private async nextResult(signal: AbortSignal): Promise<JsonObject | null> {
    let timer: NodeJS.Timeout | undefined;
    const interrupt = () => {
      this.control({ subtype: "interrupt" });
      timer = setTimeout(() => void this.close(), WIND_DOWN_MS);
    };
    signal.addEventListener("abort", interrupt);
    if (!this.result && !this.exit) await new Promise<void>((wake) => (this.wake = wake));
    signal.removeEventListener("abort", interrupt);
    clearTimeout(timer);
    const { result } = this;
    this.result = null;
    this.turn = null;
    return result;
  }

  private async finish(turn: Turn, ended: Ended): Promise<void> {
    // An interruption leaves alone whatever the turn's commands put in the background.
    if (ended.status !== "completed") await this.close();
    const checkpoint = turn.accepted && this.path ? await checkpointOf(this.path) : undefined;
    if (turn.accepted) this.checkpoint = checkpoint ?? null;
    turn.events.push({ ...ended, ...(checkpoint && { checkpoint }) });
    turn.events.close();
  }

  private transcript(): string | undefined {
    this.path ??= findTranscript(this.host, this.id)?.path;
    return this.path;
  }

  private receive(line: JsonObject): void {
    if (line.type === "control_request") void this.answer(line.request_id, objectOf(line.request));
    else if (line.type !== "result") this.turn?.take(line);
    else {
      this.result = line;
      this.wake();
    }
  }

  private async answer(request_id: unknown, request: JsonObject): Promise<void> {
    const response = await answerControl(request, this.options, this.sandboxed);
    if (response?.behavior === "deny") this.turn?.denied.add(request.tool_use_id);
    const outcome = response
      ? { subtype: "success", response }
      : { subtype: "error", error: "Not supported." };
    this.child.send({ type: "control_response", response: { request_id, ...outcome } });
  }

  private control(request: JsonObject): void {
    this.child.send({ type: "control_request", request_id: randomUUID(), request });
  }
}
