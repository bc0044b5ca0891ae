import { mark } from "../../core/marks.ts";
import type { Message } from "../../core/messages.ts";
import type { ConnectOptions } from "../contract.ts";

/** Codex has one setting for added instructions, so Muster's have to repeat the user's own. */
export const joinInstructions = (users: unknown, own: string): string =>
  [users, own].filter(Boolean).join("\n\n");

/** A thread that began outside Muster would get the setting only at its next compaction. */
export const lateInstructions = ({ resume, instructions }: ConnectOptions): Message[] =>
  resume?.checkpoint === null && instructions
    ? [{ role: "note", text: mark("instructions", instructions) }]
    : [];
