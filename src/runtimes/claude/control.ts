import type { ConnectOptions } from "../contract.ts";
import type { JsonObject } from "../json.ts";
import { approvalRequest, sandboxWillDecide } from "./access.ts";

/** What Muster answers a control request of Claude Code's with. `null` for a kind that it does not know. */
export async function answerControl(
  request: JsonObject,
  options: ConnectOptions,
  sandboxed: boolean,
): Promise<JsonObject | null> {
  if (request.subtype === "can_use_tool") return decide(request, options, sandboxed);
  if (request.subtype !== "mcp_message") return null;
  const { answerMcp } = await import("../mcp/answer.ts");
  // Claude Code waits for a reply even to a notification.
  const reply = await answerMcp(options.tools, request.message);
  return { mcp_response: reply ?? { jsonrpc: "2.0", id: 0, result: {} } };
}

async function decide(
  request: JsonObject,
  { access, approve }: ConnectOptions,
  sandboxed: boolean,
): Promise<JsonObject> {
  const isWithinLevel = access === "full" || (sandboxed && sandboxWillDecide(request));
  if (isWithinLevel || (await approve?.(approvalRequest(request)).catch(() => false)))
    return { behavior: "allow", updatedInput: request.input };
  const why = approve ? "the user did not approve it" : "no one is here to approve it";
  return { behavior: "deny", message: `Denied: this goes beyond ${access} access, and ${why}.` };
}
