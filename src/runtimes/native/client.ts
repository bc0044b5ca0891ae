import type { LanguageModelV4 } from "@ai-sdk/provider";
import { MusterError } from "../../core/errors.ts";
import type { Target } from "./target.ts";

/** A reply of 128,000 tokens, each in an event of its own, is about a quarter of this. */
const LARGEST_RESPONSE_MB = 128;

/** Loads only the provider in use. Its own interface prints nothing, where the SDK's top layer would warn. */
export async function openClient({ api, baseUrl, name, apiKey }: Target): Promise<LanguageModelV4> {
  // Given no key, these two would send the one in the process's environment to whichever server this is.
  const settings = { baseURL: baseUrl, apiKey: apiKey ?? "none", fetch: fetchToTheBreak };
  switch (api) {
    case "responses": {
      const { createOpenAI } = await import("@ai-sdk/openai");
      return createOpenAI(settings).responses(name);
    }
    case "anthropic": {
      const { createAnthropic } = await import("@ai-sdk/anthropic");
      // Anthropic's own tools take the address without its version, and others with it.
      return createAnthropic({ ...settings, baseURL: baseUrl.replace(/(?:\/v1)?\/*$/, "/v1") })(name);
    }
    case "chat": {
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      return createOpenAICompatible({ ...settings, apiKey, name: "chat", includeUsage: true })(name);
    }
  }
}

/** A server that never stops would otherwise fill the memory. */
function withinLimit(): TransformStream<Uint8Array, Uint8Array> {
  let size = 0;
  return new TransformStream({
    transform(chunk, stream) {
      size += chunk.length;
      if (size > LARGEST_RESPONSE_MB * 1e6)
        throw new MusterError("refused", `The response is larger than ${LARGEST_RESPONSE_MB} MB.`);
      stream.enqueue(chunk);
    },
  });
}

/** A broken body ends as if it were short. An error would discard what is queued, the usage included. */
const fetchToTheBreak: typeof fetch = async (url, init) => {
  const response = await fetch(url, init);
  if (!response.body) return response;
  const { readable, writable } = withinLimit();
  response.body
    .pipeTo(writable, { preventAbort: true })
    .catch(() => writable.close())
    .catch(() => {});
  return new Response(readable, response);
};
