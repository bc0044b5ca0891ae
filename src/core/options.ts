import { MusterError } from "./errors.ts";

export const CONTEXT_MODES = ["keep", "auto", "fresh"] as const;
export type ContextMode = (typeof CONTEXT_MODES)[number];

export const FOLD_PROFILES = ["careful", "balanced", "lean"] as const;
export type FoldProfile = (typeof FOLD_PROFILES)[number];

/** Refuses a value that is given and is not one of `choices`. */
export function checkChoice(what: string, value: string | undefined, choices: readonly string[]): void {
  if (value !== undefined && !choices.includes(value))
    throw new MusterError(
      "invalid",
      `There is no ${what} "${value}".`,
      `Choose from: ${choices.join(", ")}.`,
    );
}

/** Refuses a name, such as a session's or a user's, that could not be typed or shown on one line. */
export function checkLabel(what: string, label: string, limit = 200): void {
  const fault =
    (label.trim() === "" && "is empty") ||
    (/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}]/u.test(label) && "holds a control character") ||
    (label.length > limit && `is longer than ${limit} characters`);
  if (fault) throw new MusterError("invalid", `The ${what} ${fault}.`);
}
