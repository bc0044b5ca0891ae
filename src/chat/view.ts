import { setTimeout as sleep } from "node:timers/promises";
import type { Component } from "@earendil-works/pi-tui";
import { oneLine } from "../cli/output.ts";
import { messageOf } from "../core/errors.ts";
import { MusterError } from "../index.ts";
import type { Dialog } from "./dialogs.ts";
import { inChatTerms } from "./hints.ts";
import { PromptEditor } from "./prompt-editor.ts";
import { Screen } from "./screen.ts";
import { Spinner } from "./spinner.ts";
import { type Status, statusLine } from "./status-line.ts";
import { shown, wrapped } from "./text.ts";
import { accent, bad, dim } from "./theme.ts";

/** A dialog waits for this long a pause in typing, so that no key meant for the editor answers it. */
const TYPING_PAUSE_MS = 800;

/** Something that Tab does while the editor is empty. */
export interface Offer {
  text: string;
  take(): void;
}

/** Everything on the screen: printed output, and below it the turn under way, the editor and the status. */
export class View {
  readonly screen = new Screen();
  readonly editor = new PromptEditor(this.screen);
  readonly spinner = new Spinner(() => this.draw());
  /** Lines that were entered while something else ran. */
  readonly queued: string[] = [];
  live: Pick<Component, "render"> | undefined;
  offer: Offer | undefined;
  dialog: { component: Component; dismiss(): void } | undefined;
  private typedAt = 0;

  constructor(private readonly status: () => Status) {
    this.screen.addChild({ render: (width) => this.render(width), invalidate() {} });
    this.screen.setFocus(this.editor);
    this.editor.onChange = (text) => {
      this.typedAt = text === "" ? 0 : Date.now();
    };
  }

  get width(): number {
    return this.screen.width;
  }

  draw(): void {
    this.screen.draw();
  }

  print(lines: readonly string[]): void {
    this.screen.print(lines);
  }

  /** Prints a paragraph of Muster's own. */
  say(text: string, style = dim): void {
    this.print(["", ...wrapped("  ", style(shown(text)), this.width)]);
  }

  sayError(error: unknown): void {
    const hint = error instanceof MusterError && error.hint;
    this.print(["", ...wrapped(bad("✗ "), bad(shown(messageOf(error))), this.width)]);
    if (hint) this.print(wrapped("  ", shown(inChatTerms(hint)), this.width));
  }

  /** Prints with one of the command line's printers. */
  printWith(printer: () => void): void {
    this.print([""]);
    this.screen.printWith(printer);
  }

  /** Puts lines that did not run back in the editor, ahead of what is being typed. */
  giveBack(lines: string[]): void {
    if (lines.length > 0) this.editor.setText([...lines, this.editor.typed].join("\n").trimEnd());
  }

  /** Shows a dialog in the editor's place. `undefined` means that it was dismissed. */
  async ask<Answer>(dialog: Dialog<Answer>, signal: AbortSignal): Promise<Answer | undefined> {
    while (!signal.aborted && (this.dialog || Date.now() < this.typedAt + TYPING_PAUSE_MS)) await sleep(20);
    if (signal.aborted) return undefined;
    return new Promise((resolve) => {
      const dismiss = () => answer(undefined);
      const answer = (value: Answer | undefined) => {
        signal.removeEventListener("abort", dismiss);
        this.focus(undefined);
        resolve(value);
      };
      signal.addEventListener("abort", dismiss);
      this.focus({ component: dialog(answer), dismiss });
    });
  }

  private focus(dialog: View["dialog"]): void {
    this.dialog = dialog;
    this.screen.setFocus(dialog?.component ?? this.editor);
    this.draw();
  }

  private render(width: number): string[] {
    const { dialog, offer, editor, queued } = this;
    const input = dialog?.component.render(width) ?? [
      ...this.spinner.render(),
      ...queued.map((line) => dim(`  ↳ queued: ${oneLine(line, width)}`)),
      ...(offer && editor.isEmpty ? ["", ...wrapped(accent("  Tab "), shown(offer.text), width)] : []),
      ...editor.render(width),
    ];
    return [...(this.live?.render(width) ?? []), ...input, statusLine(this.status(), width)];
  }
}
