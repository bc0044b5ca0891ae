import * as z from "zod/mini";
import { argumentsOf, content, error, promptOf, roleOf, textsOf } from "./openai.ts";
import type { Completion, Dialect, Item } from "./types.ts";

const message = z.object({
  role: z.string(),
  content,
  tool_call_id: z.optional(z.string()),
  tool_calls: z.nullish(
    z.array(z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) })),
  ),
});
const request = z.object({
  messages: z.array(message),
  tools: z.optional(z.array(z.object({ function: z.looseObject({ name: z.string() }) }))),
});

function itemsOf(from: z.infer<typeof message>): Item[] {
  const texts = textsOf(from.content);
  if (from.role === "tool") return [{ role: "result", id: from.tool_call_id, text: texts.join("\n") }];
  return [
    ...texts.filter(Boolean).map((text) => ({ role: roleOf(from.role), text })),
    ...(from.tool_calls ?? []).map(
      ({ id, function: call }): Item => ({ role: "call", id, name: call.name, text: call.arguments }),
    ),
  ];
}

const callsOf = ({ calls }: Completion) =>
  calls.map((call, index) => ({
    index,
    id: call.id,
    type: "function",
    function: { name: call.name, arguments: argumentsOf(call) },
  }));

function finishOf({ truncated, calls }: Completion): string {
  if (truncated) return "length";
  return calls.length > 0 ? "tool_calls" : "stop";
}

const usageOf = ({ charge }: Completion) => ({
  prompt_tokens: promptOf(charge),
  prompt_tokens_details: { cached_tokens: charge.cacheRead },
  completion_tokens: charge.output,
  completion_tokens_details: { reasoning_tokens: charge.reasoning },
  total_tokens: promptOf(charge) + charge.output,
});

const chunk = ({ id, model }: Completion, delta: object, finish: string | null = null) => ({
  id,
  model,
  object: "chat.completion.chunk",
  choices: [{ index: 0, delta, finish_reason: finish }],
});

/** OpenAI's Chat Completions API, which local model servers speak too. */
export const chat: Dialect = {
  explicitCache: false,
  read(body) {
    const { messages, tools = [] } = request.parse(body);
    return {
      items: messages.flatMap(itemsOf),
      tools: tools.map((tool) => ({ name: tool.function.name, definition: JSON.stringify(tool) })),
    };
  },
  opening: (completion) => [chunk(completion, { role: "assistant", reasoning_content: completion.thought })],
  delta: (completion, text) => chunk(completion, { content: text }),
  closing: (completion) => [
    ...callsOf(completion).map((call) => chunk(completion, { tool_calls: [call] })),
    chunk(completion, {}, finishOf(completion)),
    { ...chunk(completion, {}), choices: [], usage: usageOf(completion) },
    "[DONE]",
  ],
  whole: (completion) => ({
    id: completion.id,
    model: completion.model,
    object: "chat.completion",
    choices: [
      {
        index: 0,
        message: { role: "assistant", content: completion.text, tool_calls: callsOf(completion) },
        finish_reason: finishOf(completion),
      },
    ],
    usage: usageOf(completion),
  }),
  error,
};
