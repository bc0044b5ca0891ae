import type { UsageReport } from "../../../core/events.ts";
import type { TranscriptEntry } from "../../contract.ts";
import { type JsonObject, objectOf, stringOf } from "../../json.ts";
import type { Translator } from "../../transcript-lines.ts";
import { PROFILE } from "../overrides.ts";
import { isPrompt, OWN_ID, parentOf, promptOf, type RolloutRecord, recordOf } from "./records.ts";
import { Steps } from "./steps.ts";
import { Meter } from "./usage.ts";

/** Most of a rollout's bytes: the model's context, and second copies of what other records hold. */
const UNNEEDED = new RegExp(
  [
    '"type":"world_state"',
    '"payload":\\{"type":"(?:message|reasoning|additional_tools|agent_reasoning|exec_command_end|patch_apply_end|thread_settings_applied)"',
    '"item":\\{"type":"(?:Reasoning"|(?:CommandExecution|FileChange)","id":"[^e])',
  ].join("|"),
);

/** Turns a rollout's records into entries, the same way for a turn in progress and for an old file. */
export class RolloutTranslator implements Translator {
  readonly meter: Meter;
  /** The sub-agents that this pass has come across. */
  readonly agents = new Set<string>();
  private readonly steps: Steps;
  private isSubagent: boolean;
  /** `exec` cannot tag a prompt, but only Muster can run a turn under Muster's permission profile. */
  private underOwnProfile: boolean;
  /** Whether the request in progress has given a step. One that gives none may be a compaction. */
  private gaveStep: boolean;
  private held: (UsageReport & { at: number | null })[] = [];

  constructor(saved?: unknown) {
    const state = objectOf(saved);
    this.meter = new Meter(objectOf(state.meter));
    this.steps = new Steps(objectOf(state.steps));
    this.isSubagent = state.isSubagent === true;
    this.underOwnProfile = state.underOwnProfile === true;
    this.gaveStep = state.gaveStep === true;
  }

  skips(head: string): boolean {
    return UNNEEDED.test(head);
  }

  translate(line: JsonObject, offset: number): TranscriptEntry[] {
    const record = recordOf(line);
    const at = Date.parse(String(line.timestamp)) || null;
    if (record.kind === "compacted") this.bookCompaction();

    const request = this.requestIn(record);
    if (request) {
      const earlier = this.finish();
      this.held = [{ ...request, ...(this.isSubagent && { source: "subagent" }), at }];
      const gaveStep = this.gaveStep;
      this.gaveStep = false;
      return gaveStep ? [...earlier, ...this.finish()] : earlier;
    }
    const entries = this.entriesIn(record, offset, at);
    return entries ? [...this.finish(), ...entries] : [];
  }

  finish(): TranscriptEntry[] {
    return this.held.splice(0);
  }

  save(): unknown {
    const { meter, steps, isSubagent, underOwnProfile, gaveStep } = this;
    return { meter, steps, isSubagent, underOwnProfile, gaveStep };
  }

  /** Before a change of model the old one writes the summary, though Codex's record names the new one. */
  private bookCompaction(): void {
    this.held = this.held.map((request) => ({ source: "compaction", ...request, model: this.meter.model }));
  }

  private requestIn({ kind, body }: RolloutRecord): UsageReport | null {
    if (kind === "token_usage_record") return this.meter.exact(body);
    return kind === "token_count" ? this.meter.running(objectOf(body.info)) : null;
  }

  private entriesIn(record: RolloutRecord, offset: number, at: number | null): TranscriptEntry[] | null {
    const { kind, body } = record;
    const steps = this.steps.in(record, offset);
    if (steps) {
      if (/_call$|message$/i.test(kind)) this.gaveStep = this.meter.expectsRequest = true;
      return steps.map((step) => ({ ...step, at }));
    }
    if (isPrompt(kind)) {
      const own = this.underOwnProfile || String(body.client_id).startsWith(OWN_ID);
      return [{ type: "prompt", text: promptOf(body), own, at }];
    }
    if (kind === "compacted") return [{ type: "compaction", at }];
    if (kind === "turn_aborted") return [{ type: "stopped", status: "interrupted", at }];
    if (kind === "error") return [{ type: "stopped", status: "failed", at }];
    if (kind === "task_complete") return body.error ? [{ type: "stopped", status: "failed", at }] : [];
    this.note(record);
    return null;
  }

  private note({ kind, body }: RolloutRecord): void {
    if (kind === "session_meta") {
      this.isSubagent ||= parentOf(body) !== null;
      this.meter.scope = String(body.id);
      this.meter.expectsRequest = !body.history_base;
    } else if (kind === "task_started") {
      this.gaveStep = false;
      this.steps.startTurn();
    } else if (kind === "turn_context") {
      this.underOwnProfile = objectOf(body.active_permission_profile).id === PROFILE;
      const { type, mode } = objectOf(body.sandbox_policy);
      this.steps.sandboxed = (type ?? mode) !== "danger-full-access";
      this.meter.model = stringOf(body.model) ?? this.meter.model;
    }
    if (kind === "task_started" || kind === "turn_context")
      this.meter.scope = stringOf(body.turn_id) ?? this.meter.scope;
    for (const id of [body.agent_thread_id, body.new_thread_id, body.receiver_thread_ids].flat())
      if (typeof id === "string") this.agents.add(id);
  }
}
