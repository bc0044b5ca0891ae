import { CURSOR_MARKER, Editor, type TUI } from "@earendil-works/pi-tui";
import { hanging } from "./text.ts";
import { accent, dim, LIST_THEME } from "./theme.ts";

const PLACEHOLDER = "Ask anything, or type / for commands";

/** The editor behind a prompt mark, and without rules, which a terminal would wrap when it gets narrower. */
export class PromptEditor extends Editor {
  constructor(tui: TUI) {
    super(tui, { borderColor: dim, selectList: LIST_THEME }, { autocompleteMaxVisible: 8 });
  }

  get isEmpty(): boolean {
    return this.getText() === "";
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
