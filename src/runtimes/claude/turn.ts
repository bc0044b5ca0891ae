import { Channel } from "../../core/channel.ts";
import type { Failure, ToolResult } from "../../core/events.ts";
import { wasBlocked } from "../access/blocked.ts";
import type { RuntimeEvent } from "../contract.ts";
import { countOf, type JsonObject, objectOf, objectsOf, shown, stringOf } from "../json.ts";
import { INSTALL_SANDBOX, NO_SANDBOX } from "./access.ts";
import { assistantSteps, isSynthetic, toolResults, wasCutOff } from "./messages.ts";
import { Meter } from "./meter.ts";
import { initFailure, keyRefused, type Omens } from "./outcome.ts";

const BROKEN_SANDBOX = /^bwrap: /m;

/** Translates one turn of Claude Code's output, up to its result. */
export class Turn {
  readonly events = new Channel<RuntimeEvent>();
  readonly meter = new Meter((report) => this.events.push(report));
  readonly omens: Omens = {};
  readonly subagents = new Set<string>();
  /** The ids of the tool calls that were refused. */
  readonly denied = new Set<unknown>();
  /** Whether the prompt is in the thread. */
  accepted = false;
  /** Whether deltas have been shown that no reply has yet replaced. */
  private writing = false;

  constructor(
    private readonly thread: { id: string; sandboxed: boolean },
    /** Ends the turn early, for a failure that Claude Code would not stop for. */
    private readonly giveUp: (failure: Failure) => void,
  ) {}

  take(line: JsonObject): void {
    if (!this.accepted) this.begin(line);
    else if (line.parent_tool_use_id) this.fromSubagent(line);
    else if (line.type === "stream_event") this.stream(objectOf(line.event));
    else if (line.type === "assistant") this.assistant(line);
    else if (line.type === "user") this.results(line);
    else if (line.type === "system") this.system(line);
    else if (line.type === "rate_limit_event") {
      const { status, resetsAt } = objectOf(line.rate_limit_info);
      if (status === "rejected") this.omens.resetsAt = countOf(resetsAt) * 1000;
    }
  }

  notice(text: string): void {
    this.events.push({ type: "notice", text });
  }

  private system(line: JsonObject): void {
    switch (line.subtype) {
      case "api_retry":
        this.restart();
        // One retry may renew an expired token. More only keep the user waiting.
        if (line.error_status === 401 && countOf(line.attempt) > 1) this.giveUp(keyRefused());
        break;
      case "compact_boundary":
        this.meter.compacted(stringOf(line.uuid));
        this.events.push({ type: "compaction" });
        break;
      case "model_fallback":
        this.notice(
          `Claude Code could not use ${shown(line.original_model)}, and went on with ${shown(line.fallback_model)}.`,
        );
        break;
      case "permission_denied":
        this.denied.add(line.tool_use_id);
        break;
      case "task_started":
        this.subagents.add(shown(line.task_id));
        break;
    }
  }

  private begin(init: JsonObject): void {
    if (init.subtype !== "init") return;
    const failure = initFailure(init, this.thread.id);
    if (failure) {
      this.giveUp(failure);
      return;
    }
    this.accepted = true;
    this.events.push({ type: "thread", id: this.thread.id });
    this.events.push({ type: "accepted", model: stringOf(init.model) ?? null });
    if (objectsOf(init.mcp_servers).some(({ status }) => status === "failed"))
      this.notice("Claude Code could not load Muster's tools.");
  }

  private stream(event: JsonObject): void {
    if (event.type === "message_start") this.restart();
    this.meter.stream(event);
    const text = stringOf(objectOf(event.delta).text);
    if (!text) return;
    this.writing = true;
    this.events.push({ type: "text.delta", text });
  }

  private restart(): void {
    this.meter.cutOff();
    if (this.writing) this.events.push({ type: "text.reset" });
    this.writing = false;
  }

  private assistant(line: JsonObject): void {
    const message = objectOf(line.message);
    this.omens.error = stringOf(line.error);
    if (isSynthetic(message) || wasCutOff(line)) return;
    if (!this.meter.isStreaming(message)) this.restart();
    this.writing = false;
    for (const step of assistantSteps(message)) this.events.push(step);
    this.meter.message(message);
  }

  private results(line: JsonObject): void {
    for (const result of toolResults(objectOf(line.message))) {
      if (this.thread.sandboxed && result.isError && BROKEN_SANDBOX.test(result.output))
        this.notice(`${NO_SANDBOX} ${INSTALL_SANDBOX}`);
      this.events.push(this.wasDenied(result, line) ? { ...result, denied: true } : result);
    }
  }

  /** A sub-agent's steps are not the conversation's, but the user must still hear of a denial. */
  private fromSubagent(line: JsonObject): void {
    for (const result of toolResults(objectOf(line.message)))
      if (this.wasDenied(result, line))
        this.notice(`A sub-agent's step was denied: ${result.output.slice(0, 300)}`);
  }

  private wasDenied({ id, output, isError }: ToolResult, line: JsonObject): boolean {
    const meta = objectsOf(line.tool_result_meta).find((each) => each.id === id) ?? {};
    if (this.denied.has(id) || objectOf(meta.permission_decision).decision === "reject") return true;
    if (objectOf(meta.remedy).kind === "sandbox_violation") return true;
    const ranCommand = isError || "stdout" in objectOf(line.tool_use_result);
    return this.thread.sandboxed && ranCommand && wasBlocked(output, isError);
  }
}
