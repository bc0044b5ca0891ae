import type { SelectItem } from "@earendil-works/pi-tui";
import { MusterError } from "../../index.ts";
import type { App } from "../app.ts";

export interface SlashCommand {
  name: string;
  /** What other chats call it. */
  alias?: string;
  /** How /help shows the argument. One without brackets is required. */
  argument?: string;
  summary: string;
  /** What the argument completes to. */
  choices?(app: App): Promise<SelectItem[]>;
  run(app: App, argument: string): unknown;
}

/** The turn that an argument names, or `undefined` for the last. */
export function turnIn(argument: string): number | undefined {
  if (argument === "") return undefined;
  if (/^\d+$/.test(argument)) return Number(argument);
  throw new MusterError("invalid", `"${argument}" is not the number of a turn.`);
}
