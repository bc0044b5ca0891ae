import type { Tool } from "../../core/tools.ts";
import { objectOf } from "../json.ts";
import { CAPABILITIES, callTool, listTools, SERVER } from "./definition.ts";

const PROTOCOL_VERSION = "2025-06-18";
const METHOD_NOT_FOUND = -32601;

/**
 * Answers one MCP message from a runtime, or gives `null` for a message that takes no answer.
 *
 * A runtime shakes hands before every turn, and loading the MCP SDK for that would cost more than the rest
 * of Muster's share of the turn. The SDK serves the same definition to other clients, in `stdio.ts`.
 */
export async function answerMcp(tools: Tool[], message: unknown): Promise<object | null> {
  const { id, method, params } = objectOf(message);
  if (id === undefined || method === undefined) return null;
  const answer = (body: object) => ({ jsonrpc: "2.0", id, ...body });
  switch (method) {
    case "initialize":
      return answer({
        result: { protocolVersion: PROTOCOL_VERSION, capabilities: CAPABILITIES, serverInfo: SERVER },
      });
    case "ping":
      return answer({ result: {} });
    case "tools/list":
      return answer({ result: listTools(tools) });
    case "tools/call":
      return answer({ result: await callTool(tools, objectOf(params)) });
    default:
      return answer({ error: { code: METHOD_NOT_FOUND, message: "Method not found." } });
  }
}
