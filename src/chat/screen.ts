import { ProcessTerminal, TuiMainScreen, truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";

const ESC = "\x1b";
const CSI = `${ESC}[`;
const BEGIN_FRAME = `${CSI}?2026h${CSI}?25l`;
const END_FRAME = `${CSI}?2026l`;
const ERASE_LINE = `${CSI}2K`;
const ERASE_BELOW = `${CSI}J`;

/** Every control but a colour or a weight. Text is made plain before it is styled, so this is a second net. */
const NOT_STYLE = new RegExp(`(?!${ESC}\\[[\\d;]*m)\\p{Cc}`, "gu");

const up = (rows: number) => (rows > 0 ? `${CSI}${rows}A` : "");
const fitted = (line: string) => `${line.replace(NOT_STYLE, "").trimEnd()}${CSI}0m`;

/**
 * Draws the components below the terminal's ordinary output. What is printed belongs to the terminal from
 * then on, so a frame costs the same however long the chat has run, and the scrollback is never cleared.
 */
export class Screen extends TuiMainScreen {
  private unprinted: string[] = [];
  private drawn: string[] = [];
  private cursor = { row: 0, col: 0 };
  private size = { columns: 0, rows: 0 };
  private due: NodeJS.Immediate | undefined;

  constructor() {
    super(new ProcessTerminal(), true);
  }

  get width(): number {
    return this.terminal.columns;
  }

  print(lines: readonly string[]): void {
    for (const line of lines) this.unprinted.push(line);
    this.draw();
  }

  /** Lets `write` print straight to stdout, as the command line's printers do. */
  printWith(write: () => void): void {
    this.terminal.write(BEGIN_FRAME + this.cleared());
    write();
    this.renderNow();
  }

  /** Draws once the events at hand are dealt with, without waiting for the next tick of the frame rate. */
  draw(): void {
    this.due ??= setImmediate(() => {
      this.due = undefined;
      this.renderNow();
    });
  }

  /** Hands the terminal over for the length of `work`. */
  async lend(work: () => unknown): Promise<void> {
    this.stop();
    try {
      await work();
    } finally {
      this.start();
    }
  }

  override stop(): void {
    if (!this.stopped) super.stop();
  }

  protected override doRender(): void {
    if (this.stopped) return;
    const { columns, rows } = this.terminal;
    const resized = columns !== this.size.columns || rows !== this.size.rows;
    const start = resized || this.unprinted.length > 0 ? this.cleared() : `\r${up(this.cursor.row)}`;
    // A row that left the top of the screen could never be redrawn.
    const frame = this.resolveFakeCursors(this.render(columns).slice(-rows));
    const cursor = this.extractCursorPosition(frame, rows);
    const lines = frame.map((line) => truncateToWidth(fitted(line), columns, "…"));
    const changes = lines.map((line, row) => (line === this.drawn[row] ? "" : ERASE_LINE + line));
    const leftOver = lines.length < this.drawn.length ? `\r\n${ERASE_BELOW}${up(1)}` : "";
    this.drawn = lines;
    this.size = { columns, rows };
    this.cursor = cursor ?? { row: lines.length - 1, col: 0 };
    const toCursor = `${up(lines.length - 1 - this.cursor.row)}${CSI}${this.cursor.col + 1}G`;
    const end = `${toCursor}${cursor ? `${CSI}?25h` : ""}${END_FRAME}`;
    this.terminal.write(BEGIN_FRAME + start + changes.join("\r\n") + leftOver + end);
  }

  protected override beforeTerminalStop(): void {
    this.terminal.write(this.cleared());
  }

  /** Erases the components, and puts what waits to be printed in their place. */
  private cleared(): string {
    const { width, cursor } = this;
    // A terminal that has become narrower has wrapped the rows that no longer fit.
    const rowsAbove = this.drawn
      .slice(0, cursor.row)
      .reduce((sum, line) => sum + Math.max(1, Math.ceil(visibleWidth(line) / width)), 0);
    // Erasing below from the top left corner would make tmux copy the screen to its scrollback.
    const erase = `\r${up(rowsAbove + Math.floor(cursor.col / width))}${ERASE_LINE}${CSI}2G${ERASE_BELOW}\r`;
    const printed = this.unprinted.map((line) => `${fitted(line)}\r\n`).join("");
    this.unprinted = [];
    this.drawn = [];
    this.cursor = { row: 0, col: 0 };
    return erase + printed;
  }
}
