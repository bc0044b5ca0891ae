import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { plain } from "../cli/output.ts";

/** Text from outside, made plain, and without tabs, whose width depends on where they fall. */
export const shown = (text: string): string => plain(text).replaceAll("\t", "    ");

export const cut = (line: string, width: number): string => truncateToWidth(line, width, "…");

/** Puts `mark` before the first line, and lines the others up under that. */
export function hanging(mark: string, lines: readonly string[]): string[] {
  const indent = " ".repeat(visibleWidth(mark));
  return lines.map((line, index) => (index === 0 ? mark : indent) + line);
}

export const wrapped = (mark: string, text: string, width: number): string[] =>
  hanging(mark, wrapTextWithAnsi(text, Math.max(2, width - visibleWidth(mark))));
