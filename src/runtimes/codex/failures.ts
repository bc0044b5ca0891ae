import { messageOf } from "../../core/errors.ts";
import type { Failure } from "../../core/events.ts";
import { diagnose } from "../checks.ts";
import type { ChildExit } from "../child.ts";
import { lostThread } from "../endings.ts";
import { providerFailure } from "../failures.ts";
import { countOf, type JsonObject, objectOf, stringOf } from "../json.ts";
import { FIX_SANDBOX, type Install, MINIMUM, SIGN_IN, USE_EXEC } from "./install.ts";

const MAX_PROMPT = 1_048_576;
const GONE =
  /no rollout found|missing source rollout|history lineage|failed to read thread.*(?:empty|parse|metadata)|invalid (?:session|thread) id|unknown thread|(?:thread|session)\b.{0,50}not found|no saved session found/i;
const BAD_SETTINGS = /config\.toml|(?:load|loading|parsing|invalid) config|model provider|CODEX_HOME/i;
const NO_SANDBOX = /sandbox helper failed/;
const RESETS_AT = /try again at (?:(\w{3} \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)/i;

/** Ends a turn from wherever the cause is found. */
export class Failed extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

export const failureOf = (error: unknown): Failure =>
  error instanceof Failed ? error.failure : { kind: "other", message: messageOf(error) };

export const gone = (why: string) => new Failed(lostThread("Codex", why));

export const isArchived = (failure: Failure): boolean => /\bis archived\b/.test(failure.message);

/** Codex finds this out only after it has taken the history. */
export function checkPromptSize(text: string): void {
  if (text.length <= MAX_PROMPT || [...text].length <= MAX_PROMPT) return;
  const message = `Codex takes at most ${MAX_PROMPT} characters in one prompt.`;
  throw new Failed({ kind: "other", message, hint: "Put the text in a file, and name that in the prompt." });
}

/** Codex's refusal of a request. Missing, busy and archived threads share a code, so the words decide. */
export function refusal(message: string): Failure {
  if (/already has an active writer/.test(message))
    return { kind: "busy", message, hint: "Close the other Codex that has this thread open." };
  if (GONE.test(message)) return { kind: "gone", message };
  if (NO_SANDBOX.test(message)) return { kind: "unavailable", message, hint: FIX_SANDBOX };
  if (BAD_SETTINGS.test(message))
    return { kind: "unavailable", message, hint: "Fix that in Codex's own settings." };
  if (/unknown variant|unrecognized subcommand/.test(message))
    return { kind: "unavailable", message: message.split(", expected")[0] ?? message, hint: USE_EXEC };
  return { kind: "other", message };
}

/** Why Codex exited before it opened a thread. */
export async function earlyExit({ program, env }: Install, exit: ChildExit): Promise<Failure> {
  if (exit.error) return exit.failure;
  const words = /^error\b.*/ims.exec(exit.stderr)?.[0];
  const failure = words ? refusal(words) : exit.failure;
  const isAboutThread = failure.kind === "gone" || failure.kind === "busy" || isArchived(failure);
  return isAboutThread ? failure : diagnose(program, MINIMUM.exec, env, failure);
}

/** The error of a turn that reached the model's provider. */
export function turnFailure(error: JsonObject): Failure {
  const message = stringOf(error.message) ?? "Codex gave no reason.";
  const info = error.codexErrorInfo;
  const [details] = Object.values(objectOf(info));
  const named = /LimitExceeded$/.test(stringOf(info) ?? "") ? 429 : info === "unauthorized" ? 401 : null;
  const status = countOf(objectOf(details).httpStatusCode) || named;
  if (NO_SANDBOX.test(message)) return refusal(message);
  const isSignedOut = /missing environment variable|sign in again|log in again/i.test(message);
  if (isSignedOut) return { kind: "auth", message, hint: SIGN_IN };
  return providerFailure({ message, status, resetsAt: resetTime(message), signIn: SIGN_IN });
}

/** Codex gives the time only in words, in the local zone, and leaves out the date when it is today's. */
function resetTime(message: string): number | undefined {
  const [, day, year, time] = RESETS_AT.exec(message) ?? [];
  return Date.parse(`${day ? day + year : new Date().toDateString()} ${time}`) || undefined;
}
