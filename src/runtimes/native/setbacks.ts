import { AISDKError, APICallError } from "@ai-sdk/provider";
import { MusterError } from "../../core/errors.ts";
import type { Failure } from "../../core/events.ts";
import { providerFailure } from "../failures.ts";
import { countOf, objectOf, stringOf } from "../json.ts";
import type { Target } from "./target.ts";

const MAX_RETRIES = 3;
/** Each doubles with every retry. A provider that refuses is under strain, where a connection just broke. */
const FIRST_WAIT_MS = { refused: 1000, broken: 150 };
/** A provider that asks for a longer wait has set a limit, which the user should hear about. */
const LONGEST_WAIT_MS = 60_000;
const OVERFLOW = /context.(?:length|window|size)|prompt is too long/i;
const NO_CREDIT = /insufficient_quota|usage_limit/;

export interface Setback {
  failure: Failure;
  /** How long to wait before trying again, or `null` to give up. */
  waitMs: number | null;
}

/** Judges a failed request, after `retries` earlier failures of the same one. */
export function setbackOf(error: unknown, target: Target, retries: number): Setback {
  const refusal = [error, objectOf(error).cause].find((each) => each instanceof MusterError);
  if (refusal)
    return { failure: { kind: "other", message: `${target.model}: ${refusal.message}` }, waitMs: null };
  const { responseHeaders: headers = {}, responseBody = "" } = APICallError.isInstance(error) ? error : {};
  const status = countOf(objectOf(error).statusCode) || null;
  const askedMs = waitAskedBy(headers);
  const message = `${target.model}: ${describe(error, status, target)}`;
  const resetsAt = askedMs === undefined ? undefined : Date.now() + askedMs;
  const failure = providerFailure({ message, status, resetsAt, signIn: target.signIn });
  if (OVERFLOW.test(message))
    failure.hint = `Give its context window in config.toml: "${target.model}" = TOKENS under [windows].`;

  const isPassing = status === null || status < 300 || status >= 500 || [408, 409, 429].includes(status);
  const advice = headers["x-should-retry"];
  const worthIt = advice ? advice === "true" : isPassing && !NO_CREDIT.test(responseBody);
  const waitMs = askedMs ?? FIRST_WAIT_MS[status === null ? "broken" : "refused"] * 2 ** retries;
  return { failure, waitMs: worthIt && retries < MAX_RETRIES && waitMs <= LONGEST_WAIT_MS ? waitMs : null };
}

function describe(error: unknown, status: number | null, { baseUrl }: Target): string {
  const message = stringOf(objectOf(error).message)?.slice(0, 1000);
  if (status !== null) return `${message || "The request failed."} (HTTP ${status})`;
  if (APICallError.isInstance(error)) return `${message} (${new URL(baseUrl).host})`;
  // The SDK's own message for a stream that it cannot read quotes the model's words, which are not an error.
  return message && !AISDKError.isInstance(error) ? message : "The reply broke off before its end.";
}

/** `retry-after` is in seconds, or a date. */
function waitAskedBy(headers: Record<string, string>): number | undefined {
  const after = headers["retry-after"];
  const readings = [
    Number(headers["retry-after-ms"]),
    Number(after) * 1000,
    Date.parse(after ?? "") - Date.now(),
  ];
  const waitMs = readings.find(Number.isFinite);
  return waitMs === undefined ? undefined : Math.max(0, Math.round(waitMs));
}
