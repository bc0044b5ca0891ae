import type { Move, Refusal } from "./types.ts";

const invalid = (code: string, message: string): Refusal => ({
  status: 400,
  code,
  type: "invalid_request_error",
  message,
});

const REFUSALS = {
  400: invalid("invalid_request_error", "The request is not valid."),
  429: { status: 429, code: "rate_limit_exceeded", type: "rate_limit_error", message: "Rate limit reached." },
  500: { status: 500, code: "server_error", type: "api_error", message: "Internal server error." },
  529: { status: 529, code: "server_error", type: "overloaded_error", message: "Overloaded." },
  "bad key": {
    status: 401,
    code: "invalid_api_key",
    type: "authentication_error",
    message: "Invalid API key.",
  },
  overflow: invalid(
    "context_length_exceeded",
    "prompt is too long: 300000 tokens > 200000 maximum. Your input exceeds the context window of this model.",
  ),
  "encrypted content": invalid("invalid_encrypted_content", "The encrypted content could not be verified."),
  "thinking signature": invalid(
    "invalid_request_error",
    "messages.1.content.0: Invalid `signature` in `thinking` block",
  ),
} satisfies Record<string, Refusal>;

/** Refuses the request as a provider would. `changes` replace parts of the refusal, such as its headers. */
export const fail = (kind: keyof typeof REFUSALS, changes: Partial<Refusal> = {}): Move => ({
  refusal: { ...REFUSALS[kind], ...changes },
});

/** A plan's usage limit, which lifts at `resetsAt`, in epoch milliseconds. */
export function limit(resetsAt = Date.now() + 3_600_000): Move {
  const reset = Math.floor(resetsAt / 1000);
  const wait = Math.ceil((resetsAt - Date.now()) / 1000);
  return fail(429, {
    code: "usage_limit_reached",
    message: "The usage limit has been reached.",
    details: { resets_at: reset, resets_in_seconds: wait },
    headers: {
      "retry-after": String(wait),
      "x-should-retry": "false",
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-reset": String(reset),
    },
  });
}
