import manifest from "../../../package.json" with { type: "json" };
import type { Tool } from "../../core/tools.ts";
import { stringOf } from "../json.ts";

/** Clients put the name in front of each tool's, which is how `OWN_TOOL_PREFIX` comes about. */
export const SERVER = { name: "muster", version: manifest.version };

export const CAPABILITIES = { tools: {} };

export const listTools = (tools: Tool[]) => ({
  tools: tools.map(({ name, description, inputSchema, readOnly }) => ({
    name,
    description,
    inputSchema,
    annotations: { readOnlyHint: readOnly, openWorldHint: false },
  })),
});

export async function callTool(tools: Tool[], call: { name?: unknown; arguments?: unknown }) {
  const tool = tools.find(({ name }) => name === call.name);
  const { text, isError } = tool
    ? await tool.call(call.arguments ?? {})
    : { text: `There is no tool named "${stringOf(call.name) ?? ""}".`, isError: true };
  return { content: [{ type: "text" as const, text }], isError };
}
