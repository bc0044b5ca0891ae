import { eastAsianWidth } from "get-east-asian-width";
import { plain, stdout } from "./output.ts";

export interface Column<Row> {
  title: string;
  cell(row: Row): string;
  /** Numbers line up on the right. */
  right?: boolean;
  /** Which end of a cell gives way when the table is too wide. Other columns are never cut. */
  cut?: "start" | "end";
}

const GAP = "  ";
const NARROWEST = 8;

function widthOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  return [...text.replace(/\p{M}/gu, "")].reduce(
    (sum, letter) => sum + eastAsianWidth(letter.codePointAt(0) ?? 0),
    0,
  );
}

function shortened(text: string, width: number, end: "start" | "end"): string {
  if (widthOf(text) <= width) return text;
  const letters = end === "end" ? [...text].slice(0, width) : [...text].slice(-width);
  while (widthOf(letters.join("")) >= width) letters.splice(end === "end" ? -1 : 0, 1);
  return end === "end" ? `${letters.join("")}…` : `…${letters.join("")}`;
}

/** Prints rows under a heading, fitted to the terminal, or to 80 columns without one. */
export function printTable<Row>(columns: Column<Row>[], rows: Row[]): void {
  const laidOut = columns.map((column) => {
    const cells = [column.title, ...rows.map((row) => plain(column.cell(row)).replace(/[\t\n]+/g, " "))];
    return { ...column, cells, width: cells.reduce((widest, cell) => Math.max(widest, widthOf(cell)), 0) };
  });
  let excess = laidOut.reduce((sum, { width }) => sum + width + GAP.length, -GAP.length) - stdout.columns;
  for (const flexible = laidOut.filter(({ cut }) => cut); excess > 0; excess--) {
    const [widest] = flexible.sort((a, b) => b.width - a.width);
    if (!widest || widest.width <= NARROWEST) break;
    widest.width--;
  }
  const lineAt = (index: number) =>
    laidOut
      .map(({ cells, width, right, cut = "end" }) => {
        const cell = shortened(cells[index] ?? "", width, cut);
        const padding = " ".repeat(width - widthOf(cell));
        return right ? padding + cell : cell + padding;
      })
      .join(GAP)
      .trimEnd();
  stdout.line([stdout.style("dim", lineAt(0)), ...rows.map((_, index) => lineAt(index + 1))].join("\n"));
}
