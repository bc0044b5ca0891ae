import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { mark } from "../../core/marks.ts";
import type { Message } from "../../core/messages.ts";
import type { ConnectOptions } from "../contract.ts";
import type { Install } from "./install.ts";

/** Codex has one setting for added instructions, so Muster's have to repeat the user's own. */
export const joinInstructions = (users: unknown, own: string): string =>
  [users, own].filter(Boolean).join("\n\n");

/** For when there is no app-server to ask. A file that does not parse is Codex's to report. */
export async function usersInstructions({ rollouts }: Install): Promise<unknown> {
  try {
    const source = await readFile(join(rollouts.home, "config.toml"), "utf8");
    if (!source.includes("developer_instructions")) return undefined;
    return (await import("smol-toml")).parse(source.trimStart()).developer_instructions;
  } catch {
    return undefined;
  }
}

/** A thread that began outside Muster would get the setting only at its next compaction. */
export const lateInstructions = ({ resume, instructions }: ConnectOptions): Message[] =>
  resume?.checkpoint === null && instructions
    ? [{ role: "note", text: mark("instructions", instructions) }]
    : [];
