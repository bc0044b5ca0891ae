import type { ApprovalRequest, Approver } from "../../../core/events.ts";
import { type JsonObject, objectOf, objectsOf, stringOf } from "../../json.ts";
import type { Incoming } from "./client.ts";

const SHELL_WORD = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\])+/gs;
const QUOTED = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs;

/** The command as the model wrote it, from Codex's quoted `/bin/bash -lc '…'`. */
export function unwrapCommand(line: string): string {
  const [, flag, script, ...more] = line.match(SHELL_WORD) ?? [];
  if (!script || more.length > 0 || !/^-l?c$/.test(flag ?? "")) return line;
  return script.replace(
    QUOTED,
    (_, single, double, escaped) => single ?? escaped ?? double.replace(/\\([$`"\\])/g, "$1"),
  );
}

function pathsOf(patch: JsonObject): string {
  const changes = objectsOf(patch.changes);
  return changes.flatMap(({ path, kind }) => [path, objectOf(kind).move_path ?? []].flat()).join(", ");
}

/**
 * Answers a request from Codex, or gives `null` for one that Muster does not know. `item` is the step that it
 * is about. Consent is for that step alone, and Codex keeps the hidden folders hidden even from that.
 */
export async function decide(
  { method, params }: Incoming,
  item: JsonObject,
  approve: Approver | null,
): Promise<object | null> {
  async function ask(request: ApprovalRequest): Promise<"accept" | "decline"> {
    const reason = stringOf(params.reason);
    const approved = await approve?.({ ...request, ...(reason && { reason }) }).catch(() => false);
    return approved ? "accept" : "decline";
  }

  switch (method) {
    case "item/commandExecution/requestApproval": {
      const { host } = objectOf(params.networkApprovalContext);
      const command = unwrapCommand(stringOf(params.command ?? item.command) ?? "");
      return { decision: await ask({ tool: "exec_command", action: host ? `connect to ${host}` : command }) };
    }
    case "item/fileChange/requestApproval":
      return { decision: await ask({ tool: "apply_patch", action: pathsOf(item) }) };
    case "mcpServer/elicitation/request": {
      // Muster can pass on a yes or a no, but has no way to fill in a server's form.
      if (objectOf(params._meta).codex_approval_kind !== "mcp_tool_call") return { action: "decline" };
      const action = await ask({ tool: `mcp__${params.serverName}`, action: String(params.message) });
      return { action, content: {} };
    }
    // A standing grant could reopen a hidden folder, so the agent has to ask for each step instead.
    case "item/permissions/requestApproval":
      return { permissions: {}, scope: "turn" };
    case "item/tool/requestUserInput":
      return { answers: {} };
    default:
      return null;
  }
}
