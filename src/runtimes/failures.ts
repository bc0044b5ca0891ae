import type { Failure } from "../core/events.ts";

/** The provider refuses something that the thread holds, and will do so in every later request. */
const UNUSABLE_THREAD =
  /invalid_encrypted_content|encrypted content.{0,80}could not be|invalid.{0,4}signature.{0,8}thinking|thinking.{0,20}signature|thinking.{0,60}cannot be modified|tool_use.{0,8}ids were found without|unexpected.{0,4}tool_use_id|no tool (?:output|call) found for function call/i;
const LIMIT =
  /usage.limit|rate.?limit|hit your.{0,20} limit|too many requests|insufficient.(?:quota|credits|balance)|quota.exceeded|exceeded your current quota|credit balance|out of credits/i;
const AUTH =
  /unauthorized|authentication.(?:error|failed)|(?:invalid|incorrect|missing|no).(?:x-)?api.key|not (?:logged|signed) in|token.{0,12}expired/i;
/** A status at the start of the text, or after a word that introduces one. */
const STATUS = /(?:^|\b(?:status|http|error)\b[ :(]{0,3})([45]\d\d)\b/i;

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export interface ProviderError {
  /** The error's own text: never a model's reply or a tool's output. */
  message: string;
  /** The HTTP status. Without one, it is looked for in `message`. */
  status?: number | null;
  /** When a limit lifts, in epoch milliseconds. Without one, it is looked for in `message`. */
  resetsAt?: number;
  /** How to sign in, as a sentence. */
  signIn: string;
}

/** Sorts a model provider's error into one of the kinds of failure. */
export function providerFailure({ message, signIn, ...known }: ProviderError): Failure {
  const status = known.status ?? Number(STATUS.exec(message)?.[1]);
  if (status === 401) return { kind: "auth", message, hint: signIn };
  if (status >= 500) return { kind: "other", message };
  if (status === 429 || status === 402 || LIMIT.test(message)) {
    const resetsAt = known.resetsAt ?? resetTime(message);
    return { kind: "limit", message, ...(resetsAt === undefined ? {} : { resetsAt }) };
  }
  if (UNUSABLE_THREAD.test(message)) return { kind: "gone", message };
  return AUTH.test(message) ? { kind: "auth", message, hint: signIn } : { kind: "other", message };
}

/** Reads `"resets_at": 1767225600`, `"resets_in_seconds": 90` and "try again in 1h 30m". */
function resetTime(message: string): number | undefined {
  const at = /resets_?at\W{1,4}(\d{10})\b/i.exec(message);
  if (at) return Number(at[1]) * 1000;
  const seconds = /resets_in_seconds\W{1,4}(\d+)/.exec(message);
  if (seconds) return Date.now() + Number(seconds[1]) * 1000;
  const wait = /(?:try again|retry|resets) (?:in|after) ~?(\d.{0,40})/i.exec(message)?.[1] ?? "";
  let waitMs = 0;
  for (const [, amount, unit = ""] of wait.matchAll(/(\d+(?:\.\d+)?) ?(ms|[smhd])/g))
    waitMs += Number(amount) * (UNIT_MS[unit] ?? 0);
  return waitMs > 0 ? Date.now() + Math.round(waitMs) : undefined;
}
