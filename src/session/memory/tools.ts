import { messageOf } from "../../core/errors.ts";
import { REMEMBER_TOOL, type Tool } from "../../core/tools.ts";
import type { Services } from "../../store/services.ts";
import type { Agent } from "./lanes.ts";

const SEARCH_INPUT: Tool["inputSchema"] = {
  type: "object",
  properties: {
    query: { type: "string", description: "Words that the text is likely to contain." },
    limit: { type: "integer", minimum: 1, maximum: 50 },
  },
  required: ["query"],
};

/** The memory tools. Whom they act for is settled by `agent`, at each call, and never by their input. */
export function memoryTools(services: Services, agent: () => Promise<Agent>): Tool[] {
  const calling = (name: "recall" | "remember" | "searchPast") => async (input: unknown) => {
    try {
      // Most turns call none of these, and need not load the validator.
      const calls = await import("./calls.ts");
      return { text: await calls[name](services, await agent(), input), isError: false };
    } catch (error) {
      return { text: messageOf(error), isError: true };
    }
  };
  return [
    {
      name: "recall",
      description:
        "Search saved memories: facts, decisions and preferences about this project and its people.",
      inputSchema: SEARCH_INPUT,
      readOnly: true,
      call: calling("recall"),
    },
    {
      name: REMEMBER_TOOL,
      description:
        "Save one lasting fact or decision for later, in words that make sense alone. Save no secrets.",
      inputSchema: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
      readOnly: false,
      call: calling("remember"),
    },
    {
      name: "search_sessions",
      description: "Search the prompts, replies, commands and output of earlier work in this project.",
      inputSchema: SEARCH_INPUT,
      readOnly: true,
      call: calling("searchPast"),
    },
  ];
}
