import { CURSOR_MARKER, Editor, matchesKey, type TUI, visibleWidth } from "@earendil-works/pi-tui";
import { plain } from "../cli/output.ts";
import { hanging } from "./text.ts";
import { accent, dim, LIST_THEME } from "./theme.ts";

const PLACEHOLDER = "Ask anything, or type / for commands";
const END = "\x1b[F";
const PASTE = "\x1b[200~";
/** Stands for a tab, which the editor would turn into spaces. Its selector sets it apart from a typed arrow. */
const TAB = "⇥\ufe0e";

const withTabsMarked = (text: string) => text.replaceAll("\t", TAB);

/** The editor behind a prompt mark, and without rules, which a terminal would wrap when it gets narrower. */
export class PromptEditor extends Editor {
  /** Gets each text that is sent, with the tabs and indentation that it was pasted with. */
  onLine: ((line: string) => void) | undefined;
  private beforeEnter = "";

  constructor(tui: TUI) {
    super(tui, { borderColor: dim, selectList: LIST_THEME }, { autocompleteMaxVisible: 8 });
    this.onSubmit = (submitted) => {
      const trimmed = submitted.replaceAll(TAB, "\t").trim();
      const isBlock = trimmed.includes("\n") && trimmed === this.beforeEnter.trim();
      this.onLine?.(isBlock ? this.beforeEnter.replace(/^\s*\n/, "").trimEnd() : trimmed);
    };
  }

  get isEmpty(): boolean {
    return this.getText() === "";
  }

  get typed(): string {
    return this.getExpandedText().replaceAll(TAB, "\t");
  }

  private get isOneRow(): boolean {
    return this.getLines().length === 1 && visibleWidth(this.getText()) < this.tui.terminal.columns - 3;
  }

  /** Clears the text, which ↑ brings back. */
  putAside(): void {
    this.addToHistory(this.typed);
    this.setText("");
  }

  override setText(text: string): void {
    super.setText(withTabsMarked(text));
  }

  override addToHistory(text: string): void {
    super.addToHistory(withTabsMarked(plain(text)));
  }

  override handleInput(data: string): void {
    if (matchesKey(data, "enter")) this.beforeEnter = this.typed;
    const before = this.getText();
    super.handleInput(data.startsWith(PASTE) ? withTabsMarked(data) : data);
    // As in a shell, typing goes on at the end of a recalled line. In a taller one, ↑ would first have to climb.
    const recalled = matchesKey(data, "up") && this.getText() !== before;
    if (recalled && this.isOneRow) super.handleInput(END);
  }

  override render(width: number): string[] {
    const [above = "", first = "", ...rest] = super.render(Math.max(4, width - 2));
    const line = this.isEmpty ? CURSOR_MARKER + dim(PLACEHOLDER) : first;
    return [above, ...hanging(accent("› "), [line, ...rest])];
  }

  protected override renderTopBorder(_width: number, hidden: number): string {
    return hidden > 0 ? dim(`  ↑ ${hidden} more`) : "";
  }

  protected override renderBottomBorder(_width: number, hidden: number): string {
    return hidden > 0 ? dim(`↓ ${hidden} more`) : "";
  }

  /** A line that was already typed in full is sent by the first Enter. */
  protected override confirmAutocomplete(): ReturnType<Editor["confirmAutocomplete"]> {
    const typed = this.getText();
    const outcome = super.confirmAutocomplete();
    return this.getText().trim() === typed.trim() ? "submit" : outcome;
  }
}
