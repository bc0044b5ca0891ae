import type { ChatOptions, ChatSettings, Muster, MusterOptions, TurnOptions } from "../index.ts";
import type { App } from "./app.ts";
import { approver } from "./approval.ts";
import { commandIn, isExit } from "./commands/table.ts";
import { completionFor } from "./completion.ts";
import { Conversation } from "./conversation.ts";
import type { Dialog } from "./dialogs.ts";
import { shown, wrapped } from "./text.ts";
import { accent, bold } from "./theme.ts";
import { runPrompt } from "./turn.ts";
import { View } from "./view.ts";
import { welcome } from "./welcome.ts";

/** A command that ends sooner than this shows no spinner. */
const QUICK_MS = 300;

/** Runs what is entered, one line at a time, until the chat is left. */
export class Loop implements App {
  readonly view: View;
  readonly conversation: Conversation;
  private running: AbortController | undefined;
  private exiting = false;
  private wake = () => {};

  constructor(
    readonly muster: Muster,
    readonly options: MusterOptions,
    { fallbacks, timeoutMs, wait }: TurnOptions,
  ) {
    this.conversation = new Conversation(muster, { fallbacks, timeoutMs, wait, approve: approver(this) });
    this.view = new View(() => this.conversation.status);
    this.view.editor.onLine = (line) => this.enter(line);
  }

  get isBusy(): boolean {
    return this.running !== undefined;
  }

  get signal(): AbortSignal {
    return this.running?.signal ?? AbortSignal.abort();
  }

  async open(session: ChatOptions & ChatSettings): Promise<void> {
    await this.conversation.open({ ...session, signal: this.running?.signal });
    this.view.editor.setAutocompleteProvider(completionFor(this));
    await welcome(this);
  }

  enter(line: string): void {
    if (isExit(line)) this.exit();
    else if (line !== "") this.view.queued.push(line);
    this.wake();
  }

  ask<Answer>(dialog: Dialog<Answer>): Promise<Answer | undefined> {
    return this.view.ask(dialog, this.signal);
  }

  interrupt(): void {
    this.running?.abort();
  }

  exit(): void {
    this.exiting = true;
    this.interrupt();
    this.wake();
  }

  async run(): Promise<void> {
    const { view } = this;
    while (!this.exiting) {
      const line = view.queued.shift();
      if (line === undefined) await this.woken();
      // What was queued behind a failure may no longer make sense, so it goes back to its author.
      else if (!(await this.runLine(line))) view.giveBack(view.queued.splice(0));
    }
  }

  private woken(): Promise<void> {
    return new Promise((resolve) => {
      this.wake = resolve;
    });
  }

  private async runLine(line: string): Promise<boolean> {
    const { view } = this;
    this.running = new AbortController();
    view.print(["", ...wrapped(accent("› "), bold(shown(line)), view.width)]);
    view.spinner.start(QUICK_MS);
    try {
      const command = commandIn(line);
      if (!command) return await runPrompt(this, line);
      view.editor.addToHistory(line);
      await this.conversation.refresh();
      await command(this);
      return true;
    } catch (error) {
      view.sayError(error);
      return false;
    } finally {
      // A question that is still open belongs to a turn that has ended.
      this.running.abort();
      this.running = undefined;
      view.spinner.stop();
    }
  }
}
