/** What passes between Muster and its extension inside Pi. Each side reads only what the other wrote. */
import type { Message } from "../../core/messages.ts";
import type { Tool } from "../../core/tools.ts";

/** The environment variable that carries the `Setup`. */
export const SETUP_VARIABLE = "MUSTER_PI_SETUP";
/** The extension's command, whose argument is a `Turn`. */
export const TURN_COMMAND = "muster-turn";
/** The title of a dialog whose placeholder is a `Question`. */
export const DIALOG_TITLE = "muster";
/** The field on a message in Pi's file that says Muster put it there: as `"history"`, or as a `"prompt"`. */
export const ORIGIN = "muster";

export interface Setup {
  instructions: string;
  /** The tools that run in the Muster process. One named `bash` takes the place of Pi's. */
  tools: Pick<Tool, "name" | "description" | "inputSchema">[];
  /** Whether Muster must be asked before any other tool runs. */
  guarded: boolean;
}

export interface Turn {
  prompt: string;
  history: Message[];
}

/** Run one of the `Setup`'s tools, or say which path one of Pi's may use. */
export interface Question {
  action: "run" | "guard";
  callId: string;
  tool: string;
  input: Record<string, unknown>;
}

/** `text` is the tool's output, the path to use, or the reason for an error. */
export interface Answer {
  text: string;
  isError: boolean;
}
