import * as z from "zod/mini";
import { argumentsOf, content, error, promptOf, roleOf, textsOf } from "./openai.ts";
import type { Completion, Dialect, Frame, Item, OfferedTool } from "./types.ts";

const text = z.optional(z.string());
const plainTool = z.looseObject({ type: z.string(), name: text });
const tool = z.extend(plainTool, { tools: z.optional(z.array(plainTool)) });
const entry = z.object({
  type: text,
  role: text,
  content,
  call_id: text,
  name: text,
  arguments: z.optional(z.unknown()),
  input: text,
  output: content,
  encrypted_content: z.nullish(z.string()),
  tools: z.optional(z.array(tool)),
});
const request = z.object({ instructions: content, input: z.array(entry), tools: z.optional(z.array(tool)) });

function itemsOf(from: z.infer<typeof entry>): Item[] {
  const { type, call_id: id, name } = from;
  if (type === "reasoning") return [{ role: "reasoning", text: from.encrypted_content ?? "" }];
  if (type?.endsWith("_output")) return [{ role: "result", id, text: textsOf(from.output).join("\n") }];
  if (id) return [{ role: "call", id, name, text: from.input ?? String(from.arguments) }];
  return textsOf(from.content).map((text) => ({ role: roleOf(from.role), text }));
}

const offered = (from: z.infer<typeof plainTool>, namespace?: string): OfferedTool => ({
  name: from.name ?? from.type,
  namespace,
  freeform: from.type === "custom",
  definition: JSON.stringify(from),
});

const reasoningOf = ({ id, thought }: Completion) =>
  thought === undefined
    ? []
    : [
        {
          type: "reasoning",
          id: `rs_${id}`,
          summary: [{ type: "summary_text", text: thought }],
          encrypted_content: `sealed_${id}`,
        },
      ];

const messageOf = ({ id, text }: Completion) =>
  text === ""
    ? []
    : [
        {
          type: "message",
          id: `msg_${id}`,
          role: "assistant",
          content: [{ type: "output_text", text, annotations: [] }],
        },
      ];

const callsOf = ({ calls }: Completion) =>
  calls.map((call) => ({
    id: `fc_${call.id}`,
    call_id: call.id,
    name: call.name,
    namespace: call.namespace,
    status: "completed",
    ...(typeof call.input === "string"
      ? { type: "custom_tool_call", input: call.input }
      : { type: "function_call", arguments: argumentsOf(call) }),
  }));

const step = (phase: "added" | "done", item: object, index: number): Frame => ({
  type: `response.output_item.${phase}`,
  output_index: index,
  item,
});

const header = ({ id, model }: Completion) => ({ id, model, created_at: Math.floor(Date.now() / 1000) });

function whole(completion: Completion) {
  const { charge, truncated } = completion;
  return {
    ...header(completion),
    status: truncated ? "incomplete" : "completed",
    incomplete_details: truncated ? { reason: "max_output_tokens" } : null,
    output: [...reasoningOf(completion), ...messageOf(completion), ...callsOf(completion)],
    usage: {
      input_tokens: promptOf(charge),
      input_tokens_details: { cached_tokens: charge.cacheRead, cache_write_tokens: charge.cacheWrite },
      output_tokens: charge.output,
      output_tokens_details: { reasoning_tokens: charge.reasoning },
      total_tokens: promptOf(charge) + charge.output,
    },
  };
}

/** OpenAI's Responses API. */
export const responses: Dialect = {
  explicitCache: false,
  read(body) {
    const { instructions, input, tools = [] } = request.parse(body);
    return {
      items: [...itemsOf({ content: instructions }), ...input.flatMap(itemsOf)],
      tools: [...tools, ...input.flatMap((item) => item.tools ?? [])].flatMap(
        (outer) => outer.tools?.map((inner) => offered(inner, outer.name)) ?? offered(outer),
      ),
    };
  },
  opening(completion) {
    const reasoning = reasoningOf(completion);
    return [
      { type: "response.created", response: header(completion) },
      ...reasoning.flatMap((item) => [step("added", item, 0), step("done", item, 0)]),
      ...messageOf(completion).map((item) => step("added", { ...item, content: [] }, reasoning.length)),
    ];
  },
  delta: (completion, delta) => ({
    type: "response.output_text.delta",
    item_id: `msg_${completion.id}`,
    output_index: reasoningOf(completion).length,
    content_index: 0,
    delta,
  }),
  closing(completion) {
    const response = whole(completion);
    const steps = response.output.flatMap((item, index) => {
      if (item.type === "reasoning") return [];
      const done = step("done", item, index);
      return item.type === "message" ? [done] : [step("added", item, index), done];
    });
    return [...steps, { type: `response.${response.status}`, response }];
  },
  whole,
  error,
};
