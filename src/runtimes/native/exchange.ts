import {
  InvalidResponseDataError,
  type LanguageModelV4,
  type LanguageModelV4CallOptions,
  type LanguageModelV4FinishReason,
  type LanguageModelV4ReasoningPart,
  type LanguageModelV4StreamPart,
  type LanguageModelV4ToolCall,
} from "@ai-sdk/provider";
import type { TextDelta, UsageReport } from "../../core/events.ts";
import { type JsonObject, objectOf } from "../json.ts";
import { countsOf } from "./usage.ts";

export interface Answer {
  text: string;
  reasoning: LanguageModelV4ReasoningPart[];
  calls: LanguageModelV4ToolCall[];
  stop: LanguageModelV4FinishReason["unified"];
}

/** One request. It yields the reply's deltas, then what it cost, and throws if the answer is not whole. */
export async function* exchange(
  client: LanguageModelV4,
  model: string,
  options: LanguageModelV4CallOptions,
): AsyncGenerator<TextDelta | UsageReport, Answer> {
  const { stream } = await client.doStream({ ...options, includeRawChunks: true });
  const reasoning = new Map<string, LanguageModelV4ReasoningPart>();
  const calls: LanguageModelV4ToolCall[] = [];
  let text = "";
  let requestId: string | undefined;
  let opening: JsonObject = {};
  let finish: Extract<LanguageModelV4StreamPart, { type: "finish" }> | undefined;
  let error: unknown;

  try {
    for await (const part of stream) {
      switch (part.type) {
        case "text-delta":
          text += part.delta;
          if (part.delta) yield { type: "text.delta", text: part.delta };
          break;
        case "reasoning-start":
        case "reasoning-delta":
        case "reasoning-end": {
          const known = reasoning.get(part.id);
          reasoning.set(part.id, {
            type: "reasoning",
            text: (known?.text ?? "") + ("delta" in part ? part.delta : ""),
            providerOptions: part.providerMetadata ?? known?.providerOptions,
          });
          break;
        }
        case "tool-call":
          calls.push(part);
          break;
        case "response-metadata":
          requestId ??= part.id;
          break;
        case "raw": {
          const { type, message } = objectOf(part.rawValue);
          if (type === "message_start") opening = objectOf(objectOf(message).usage);
          break;
        }
        case "finish":
          finish = part;
          break;
        case "error":
          error ??= part.error;
      }
    }
  } catch (thrown) {
    error ??= thrown;
  }

  yield { type: "usage", model, requestId: distinctive(requestId), ...countsOf(finish?.usage, opening) };
  if (error) throw error;
  if (!finish || !isWhole(finish.finishReason)) throw new InvalidResponseDataError({ data: finish });
  return { text, reasoning: [...reasoning.values()], calls, stop: finish.finishReason.unified };
}

/** The SDK makes up a reason when the stream just stops. */
const isWhole = ({ unified, raw }: LanguageModelV4FinishReason): boolean =>
  unified === "stop" || unified === "tool-calls" || (unified !== "error" && raw !== undefined);

/** Requests with one id are counted once, and some local servers repeat short ones such as `chatcmpl-42`. */
const distinctive = (id: string | undefined) => (id && id.length >= 24 ? id : undefined);
