import type { ChatOptions, ChatSettings, Muster, MusterOptions } from "../index.ts";
import type { Conversation } from "./conversation.ts";
import type { Dialog } from "./dialogs.ts";
import type { View } from "./view.ts";

/** What the commands, the keys and the turn have to work with. */
export interface App {
  readonly muster: Muster;
  /** What Muster was opened with. */
  readonly options: MusterOptions;
  readonly view: View;
  readonly conversation: Conversation;
  readonly isBusy: boolean;
  /** Aborts when the line that is running is interrupted. */
  readonly signal: AbortSignal;
  /** Moves to another session. */
  open(session: ChatOptions & ChatSettings): Promise<void>;
  /** Runs a line as if it were typed, after those before it. */
  enter(line: string): void;
  ask<Answer>(dialog: Dialog<Answer>): Promise<Answer | undefined>;
  interrupt(): void;
  exit(): void;
}
