import { caveatsOf, summaryText } from "../cli/changes-printer.ts";
import { oneLine } from "../cli/output.ts";
import { recalledTexts } from "../cli/recalls.ts";
import { wasteText } from "../cli/spending.ts";
import type { ChangeSet, Muster, ToolCall, ToolResult, TurnEvent } from "../index.ts";
import { ChangedFiles } from "./changed-files.ts";
import { Reply } from "./reply.ts";
import { stepLines } from "./steps.ts";
import { cut } from "./text.ts";
import { dim, warning } from "./theme.ts";
import type { View } from "./view.ts";

/** How long a card waits for its step to end, so that it can stand below it. */
const CARD_DELAY_MS = 150;

/** Shows one turn. What is finished is printed, and `render` gives what is still under way. */
export class TurnView {
  private reply = new Reply();
  private files: ChangedFiles | undefined;
  private readonly running = new Map<string, ToolCall>();
  private session: string | undefined;
  private cardTimer: NodeJS.Timeout | undefined;
  /** Cards and recalls have to be fetched, and must still be printed in their place. */
  private work: Promise<void> = Promise.resolve();

  constructor(
    private readonly muster: Muster,
    private readonly view: View,
  ) {}

  get started(): boolean {
    return this.session !== undefined;
  }

  render(width: number): string[] {
    const steps = [...this.running.values()].flatMap((call) => stepLines(call, undefined, width));
    return [...this.reply.render(width), ...steps];
  }

  show(event: TurnEvent): Promise<void> {
    return this.inOrder(() => this.take(event));
  }

  /** Prints what an interrupted turn left unfinished. */
  finish(): Promise<void> {
    clearTimeout(this.cardTimer);
    return this.inOrder(async () => this.printUnfinished());
  }

  private inOrder(task: () => Promise<void>): Promise<void> {
    this.work = this.work.then(task);
    return this.work;
  }

  private async take(event: TurnEvent): Promise<void> {
    const { view } = this;
    switch (event.type) {
      case "turn.started":
        this.session = event.session;
        this.files = new ChangedFiles(this.muster.changes, event.session, event.turn);
        return;
      case "text.delta":
        if (this.reply.text === "") await this.printCards();
        return view.print(this.reply.add(event.text, view.width));
      case "text.reset":
        if (this.reply.started) view.say("That reply was cut off, and starts again.");
        this.reply = new Reply();
        return view.draw();
      case "reply":
        return this.endReply(event.text);
      case "tool.call":
        this.running.set(event.id, event);
        return view.draw();
      case "tool.result":
        return this.endStep(event);
      case "file.changed":
        this.files?.note(event.path);
        this.cardTimer ??= setTimeout(() => this.inOrder(() => this.printCards()), CARD_DELAY_MS);
        return;
      case "changes":
        return this.printChanges(event);
      case "recall":
        return this.printRecall(event.memoryIds);
      case "compaction":
        return view.say("The runtime has compacted its thread.");
      case "notice":
        return view.say(event.text);
      case "turn.ended":
        return event.waste && view.say(wasteText(event.waste));
      default:
        return;
    }
  }

  private async endReply(text: string): Promise<void> {
    const { view } = this;
    // A runtime may stream nothing, or only the start.
    const rest = text.startsWith(this.reply.text) ? text.slice(this.reply.text.length) : "";
    if (this.reply.text === "") await this.printCards();
    view.print([...this.reply.add(rest, view.width), ...this.reply.render(view.width)]);
    this.reply = new Reply();
    await this.printCards();
  }

  private endStep(result: ToolResult): Promise<void> {
    const call = this.running.get(result.id);
    this.running.delete(result.id);
    if (call) this.view.print(stepLines(call, result, this.view.width));
    return this.printCards();
  }

  private async printCards(): Promise<void> {
    clearTimeout(this.cardTimer);
    this.cardTimer = undefined;
    if (this.files && !this.reply.started) this.view.print(await this.files.cards(this.view.width));
  }

  private printUnfinished(): void {
    this.view.print(this.render(this.view.width));
    this.reply = new Reply();
    this.running.clear();
  }

  private async printChanges(changes: ChangeSet): Promise<void> {
    this.printUnfinished();
    for (const { path } of changes.files) this.files?.note(path);
    await this.printCards();
    if (changes.count > 0) this.view.say(summaryText(changes));
    for (const caveat of caveatsOf(changes)) this.view.say(caveat, warning);
  }

  private async printRecall(ids: string[]): Promise<void> {
    const { width } = this.view;
    const texts = [...(await recalledTexts(this.muster, this.session, ids)).values()];
    this.view.print(["", ...texts.map((text) => dim(cut(`  Recalled: ${oneLine(text, width)}`, width)))]);
  }
}
