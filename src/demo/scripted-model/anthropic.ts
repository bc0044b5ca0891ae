import * as z from "zod/mini";
import { argumentsOf, content, roleOf, textsOf } from "./openai.ts";
import type { Completion, Dialect, Frame, Item } from "./types.ts";

const text = z.optional(z.string());
const cacheControl = z.nullish(z.object({ ttl: z._default(z.enum(["5m", "1h"]), "5m") }));
const block = z.object({
  type: z.string(),
  text,
  id: text,
  name: text,
  input: z.optional(z.unknown()),
  tool_use_id: text,
  content,
  signature: text,
  cache_control: cacheControl,
});
const blocks = z.union([z.string(), z.array(block)]);
const request = z.object({
  system: z.optional(blocks),
  messages: z.array(z.object({ role: z.string(), content: blocks })),
  tools: z.optional(z.array(z.looseObject({ name: z.string(), cache_control: cacheControl }))),
  cache_control: cacheControl,
});

function itemOf(role: string, from: z.infer<typeof block>): Item {
  switch (from.type) {
    case "tool_use":
      return { role: "call", id: from.id, name: from.name, text: JSON.stringify(from.input) };
    case "tool_result":
      return { role: "result", id: from.tool_use_id, text: textsOf(from.content).join("\n") };
    case "thinking":
      return { role: "reasoning", text: from.signature ?? "" };
    default:
      return { role: roleOf(role), text: from.text ?? "" };
  }
}

const itemsOf = (role: string, from: z.infer<typeof blocks>): Item[] =>
  typeof from === "string"
    ? [{ role: roleOf(role), text: from }]
    : from.map((each) => ({ ...itemOf(role, each), cache: each.cache_control?.ttl }));

function stopOf({ truncated, calls }: Completion): string {
  if (truncated) return "max_tokens";
  return calls.length > 0 ? "tool_use" : "end_turn";
}

const usageOf = ({ charge }: Completion) => ({
  input_tokens: charge.input,
  cache_read_input_tokens: charge.cacheRead,
  cache_creation_input_tokens: charge.cacheWrite,
  cache_creation: {
    ephemeral_5m_input_tokens: charge.cacheWrite - charge.cacheWriteHour,
    ephemeral_1h_input_tokens: charge.cacheWriteHour,
  },
  output_tokens: charge.output,
});

const whole = (completion: Completion) => ({
  id: completion.id,
  type: "message",
  role: "assistant",
  model: completion.model,
  content: [
    ...(completion.text ? [{ type: "text", text: completion.text }] : []),
    ...completion.calls.map(({ id, name, input }) => ({ type: "tool_use", id, name, input })),
  ],
  stop_reason: stopOf(completion),
  stop_sequence: null,
  usage: usageOf(completion),
});

const start = (index: number, block: object): Frame => ({
  type: "content_block_start",
  index,
  content_block: block,
});
const delta = (index: number, delta: object): Frame => ({ type: "content_block_delta", index, delta });
const stop = (index: number): Frame => ({ type: "content_block_stop", index });
const textIndex = ({ thought }: Completion) => (thought === undefined ? 0 : 1);

/** Anthropic's Messages API. */
export const anthropic: Dialect = {
  explicitCache: true,
  read(body) {
    const { system = [], messages, tools = [], cache_control } = request.parse(body);
    const items = [...itemsOf("system", system), ...messages.flatMap((m) => itemsOf(m.role, m.content))];
    const last = items.at(-1);
    if (last) last.cache ??= cache_control?.ttl;
    return {
      items,
      tools: tools.map(({ cache_control, ...tool }) => ({
        name: tool.name,
        definition: JSON.stringify(tool),
        cache: cache_control?.ttl,
      })),
    };
  },
  opening(completion) {
    const usage = { ...usageOf(completion), output_tokens: 1 };
    const frames: Frame[] = [
      { type: "message_start", message: { ...whole(completion), content: [], stop_reason: null, usage } },
    ];
    if (completion.thought !== undefined)
      frames.push(
        start(0, { type: "thinking", thinking: "", signature: "" }),
        delta(0, { type: "thinking_delta", thinking: completion.thought }),
        delta(0, { type: "signature_delta", signature: `sealed_${completion.id}` }),
        stop(0),
      );
    if (completion.text) frames.push(start(textIndex(completion), { type: "text", text: "" }));
    return frames;
  },
  delta: (completion, text) => delta(textIndex(completion), { type: "text_delta", text }),
  closing(completion) {
    const frames = completion.text ? [stop(textIndex(completion))] : [];
    const first = textIndex(completion) + frames.length;
    return [
      ...frames,
      ...completion.calls.flatMap((call, offset) => [
        start(first + offset, { type: "tool_use", id: call.id, name: call.name, input: {} }),
        delta(first + offset, { type: "input_json_delta", partial_json: argumentsOf(call) }),
        stop(first + offset),
      ]),
      {
        type: "message_delta",
        delta: { stop_reason: stopOf(completion), stop_sequence: null },
        usage: { output_tokens: completion.charge.output },
      },
      { type: "message_stop" },
    ];
  },
  whole,
  error: ({ type, message }) => ({ type: "error", error: { type, message } }),
};
