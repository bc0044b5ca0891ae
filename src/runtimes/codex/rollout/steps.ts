import type { Step } from "../../../core/events.ts";
import { type JsonObject, objectOf, shown, stringOf } from "../../json.ts";
import { OWN_ID, type RolloutRecord, textOf } from "./records.ts";
import { modelCall, scriptedCall, searchCall } from "./tool-calls.ts";
import { modelOutcome, resultOf, scriptedOutcome } from "./tool-results.ts";

export const isScripted = (id: unknown): boolean => shown(id).startsWith("exec-");

/**
 * Finds the replies and tool steps in a rollout.
 *
 * Most models call tools from a script. The script's calls are the steps, and the script itself is one only
 * when they do not tell the whole story: a command that the sandbox stops at once leaves no other trace.
 */
export class Steps {
  sandboxed: boolean;
  /** The scripts that are running, by call id. */
  private scripts: JsonObject;
  /** How the calls of those scripts have gone. */
  private inside: "none" | "fine" | "failed";
  /** Calls that an event reported as failed, whose output will not say so. */
  private failed: string[];

  constructor(saved: JsonObject) {
    this.sandboxed = saved.sandboxed === true;
    this.scripts = objectOf(saved.scripts);
    this.inside = saved.inside === "fine" || saved.inside === "failed" ? saved.inside : "none";
    this.failed = Array.isArray(saved.failed) ? saved.failed.map(String) : [];
  }

  /** `null` for a record that is no part of a step. */
  in({ kind, body }: RolloutRecord, offset: number): Step[] | null {
    if (stringOf(body.call_id)?.startsWith(OWN_ID)) return null;
    switch (kind) {
      case "AgentMessage":
      case "agent_message": {
        const text = textOf(body.message ?? body.content);
        return text ? [{ type: "reply", text }] : [];
      }
      case "function_call":
      case "custom_tool_call":
      case "local_shell_call":
        return this.called(body);
      case "function_call_output":
      case "custom_tool_call_output":
        return this.answered(shown(body.call_id), body.output);
      case "web_search_call": {
        const call = searchCall(body, `search_${offset}`);
        return [call, { type: "tool.result", id: call.id, output: "", isError: body.status === "failed" }];
      }
      case "CommandExecution":
      case "FileChange":
      case "McpToolCall":
        if (isScripted(body.id)) return this.calledByScript(body);
        if (kind === "McpToolCall" && body.status === "failed") this.failed.push(shown(body.id));
        return null;
      case "mcp_tool_call_end": {
        const { Ok, Err } = objectOf(body.result);
        if (Err || objectOf(Ok).isError) this.failed.push(shown(body.call_id));
        return null;
      }
      default:
        return null;
    }
  }

  /** A cursor is stored as it is, so it must not hold a script's text. */
  toJSON(): JsonObject {
    const { sandboxed, inside, failed } = this;
    const scripts = Object.fromEntries(Object.keys(this.scripts).map((id) => [id, ""]));
    return { sandboxed, scripts, inside, failed };
  }

  startTurn(): void {
    this.scripts = {};
    this.inside = "none";
    this.failed = [];
  }

  private called(item: JsonObject): Step[] {
    if (item.type !== "custom_tool_call" || item.name !== "exec") return [modelCall(item)];
    if (Object.keys(this.scripts).length === 0) this.inside = "none";
    this.scripts[shown(item.call_id)] = item.input;
    return [];
  }

  private calledByScript(item: JsonObject): Step[] {
    const call = scriptedCall(item);
    const result = resultOf(call.id, scriptedOutcome(item), this.sandboxed);
    if (this.inside !== "failed") this.inside = result.isError ? "failed" : "fine";
    return [call, result];
  }

  private answered(id: string, output: unknown): Step[] {
    const outcome = modelOutcome(output);
    outcome.failed ||= this.failed.includes(id);
    const result = resultOf(id, outcome, this.sandboxed);
    if (!Object.hasOwn(this.scripts, id)) return [result];

    const input = this.scripts[id];
    delete this.scripts[id];
    const told = this.inside === "failed" || (this.inside === "fine" && !result.isError);
    return told ? [] : [modelCall({ call_id: id, name: "exec", input }), result];
  }
}
