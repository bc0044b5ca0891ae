import { Markdown, Marked, type Token } from "@earendil-works/pi-tui";
import { hanging, shown } from "./text.ts";
import { MARKDOWN_THEME } from "./theme.ts";

const OPTIONS = { preserveOrderedListMarkers: true, renderLatex: false };
const FENCE = /^ {0,3}(`{3,}|~{3,}).*\n/;

const lexer = new Marked();

/**
 * A reply in Markdown as it streams. Whatever later text cannot change is given up for printing: whole blocks,
 * a list's earlier items and a code block's finished lines. So a delta costs the same late in a long reply.
 */
export class Reply {
  /** Everything that has arrived. */
  text = "";
  /** Some of it has been given up. */
  started = false;
  /** The part that is not given up yet. */
  private open = "";
  /** `open` begins with a copy of the fence of a code block whose start is printed. */
  private inCode = false;

  /** Adds text, and gives the lines that are now final. */
  add(delta: string, width: number): string[] {
    this.text += delta;
    this.open += shown(delta);
    return delta.includes("\n") ? this.settle(width) : [];
  }

  /** The lines that may still change. */
  render(width: number): string[] {
    return this.linesOf(this.open.trimEnd(), width);
  }

  private settle(width: number): string[] {
    // A line that is still growing may yet turn out to belong to the block before it.
    const whole = this.open.slice(0, this.open.lastIndexOf("\n") + 1);
    const last = lexer.lexer(whole).findLast(({ type }) => type !== "space");
    if (!last) return [];
    const fence = openFence(last);
    const end = fence ? whole.length : whole.lastIndexOf(lastPart(last).trimEnd());
    if (end <= 0 || (fence && last.raw.trim() === fence.trim())) return [];
    const final = whole.slice(0, end);
    const lines = fence
      ? this.linesOf(`${final}${FENCE.exec(fence)?.[1]}`, width)
      : this.linesOf(final.trimEnd(), width);
    if (fence) lines.pop();
    else if (lines.length > 0 && (last.type !== "list" || /\n\s*\n *$/.test(final))) lines.push("");
    this.open = (fence ?? "") + this.open.slice(end);
    this.inCode = fence !== undefined;
    this.started ||= lines.length > 0;
    return lines;
  }

  private linesOf(source: string, width: number): string[] {
    const markdown = new Markdown(source, 0, 0, MARKDOWN_THEME, undefined, OPTIONS);
    const lines = markdown.render(Math.max(2, width - 2)).slice(this.inCode ? 1 : 0);
    return this.started || lines.length === 0 ? hanging("  ", lines) : ["", ...hanging("• ", lines)];
  }
}

/** The opening line of a code block that is not closed yet. */
function openFence({ type, raw }: Token): string | undefined {
  const [opening, marks] = (type === "code" && FENCE.exec(raw)) || [];
  if (!opening) return undefined;
  return new RegExp(`^ {0,3}${marks}+ *$`, "m").test(raw.slice(opening.length)) ? undefined : opening;
}

const lastPart = (token: Token): string => (token.type === "list" ? token.items.at(-1) : token).raw;
