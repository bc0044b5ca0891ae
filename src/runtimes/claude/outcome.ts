import type { Failure } from "../../core/events.ts";
import { isOlder } from "../checks.ts";
import { lostThread } from "../endings.ts";
import { providerFailure } from "../failures.ts";
import { countOf, type JsonObject, stringOf } from "../json.ts";
import { INSTALL_SANDBOX } from "./access.ts";
import { INSTALL, MINIMUM_VERSION, SIGN_IN } from "./program.ts";

/** What a turn's earlier events told of its failure. */
export interface Omens {
  /** The `error` of the last assistant message, such as `rate_limit`. */
  error?: string | undefined;
  resetsAt?: number | undefined;
}

export const gone = (why: string): Failure => lostThread("Claude Code", why);

export const keyRefused = (): Failure => ({
  kind: "auth",
  message: "The provider refused Claude Code's credentials (HTTP 401).",
  hint: SIGN_IN,
});

/** Why the turn that `init` opens must not go on, or `null`. */
export function initFailure(init: JsonObject, threadId: string): Failure | null {
  const version = stringOf(init.claude_code_version) ?? "0";
  if (isOlder(version, MINIMUM_VERSION)) {
    const message = `Claude Code ${version} is too old: Muster needs ${MINIMUM_VERSION} or later.`;
    return { kind: "unavailable", message, hint: INSTALL };
  }
  return init.session_id === threadId ? null : gone("Claude Code opened another one");
}

/** Why a result is an error, or `null`. Its `subtype` says "success" even when the provider failed. */
export function resultFailure(result: JsonObject, { error, resetsAt }: Omens): Failure | null {
  if (result.is_error !== true) return null;
  const errors = Array.isArray(result.errors) ? result.errors.join("\n") : "";
  const message = stringOf(result.result) || errors || `Claude Code stopped: ${result.terminal_reason}.`;

  const startup = result.startup_failure_reason;
  if (startup === "resume_target_not_found") return gone("it was not found");
  if (startup) {
    const lacksSandbox = /bwrap|bubblewrap|socat/.test(message);
    return { kind: "unavailable", message, ...(lacksSandbox && { hint: INSTALL_SANDBOX }) };
  }
  if (error === "authentication_failed") return { kind: "auth", message, hint: SIGN_IN };
  if (error === "billing_error") return { kind: "limit", message };
  const status = countOf(result.api_error_status) || (error === "rate_limit" ? 429 : null);
  return providerFailure({ message, status, signIn: SIGN_IN, ...(resetsAt && { resetsAt }) });
}
