import { fileLine } from "../cli/changes-printer.ts";
import { plural } from "../core/format.ts";
import type { FileDiff } from "../index.ts";
import { cut, shown, wrapped } from "./text.ts";
import { bad, bold, dim, good } from "./theme.ts";

const WHY_OMITTED = {
  binary: "It is not text.",
  secret: "Its name suggests a secret, so its contents are not shown.",
  "too-large": "It is too large to compare.",
  "not-kept": "Its copy is not kept on this machine.",
};

const STYLES: Record<string, typeof dim> = { "+": good, "-": bad };

/** One file's change, with line numbers. With a `limit`, long lines and long diffs are cut. */
export function diffCard(diff: FileDiff, width: number, limit?: number): string[] {
  const rows = diff.omitted ? [{ number: "", text: WHY_OMITTED[diff.omitted] }] : rowsOf(diff.text);
  const kept = rows.slice(0, limit);
  const digits = kept.reduce((widest, { number }) => Math.max(widest, number.length), 0);
  const body = kept.flatMap(({ number, text }) => {
    const gutter = dim(`  ${number.padStart(digits)} `);
    const style = STYLES[text.charAt(0)] ?? dim;
    if (limit === undefined) return wrapped(gutter, style(shown(text)), width);
    return cut(gutter + style(shown(text.slice(0, width * 4))), width);
  });
  const hidden = rows.length - kept.length;
  const more = hidden > 0 ? [dim(`  … ${plural(hidden, "more line")}: /diff shows them`)] : [];
  return ["", ...wrapped(dim("± "), bold(fileLine(diff)), width), ...body, ...more];
}

function rowsOf(hunks: string): { number: string; text: string }[] {
  const next = { before: 0, after: 0 };
  return hunks.split("\n").flatMap((text, index) => {
    const [, before, after] = /^@@ -(\d+)\S* \+(\d+)/.exec(text) ?? [];
    if (before !== undefined) {
      Object.assign(next, { before: Number(before), after: Number(after) });
      return index === 0 ? [] : { number: "⋮", text: "" };
    }
    if (!/^[-+ ]/.test(text)) return [];
    const number = String(text.startsWith("-") ? next.before : next.after);
    if (!text.startsWith("+")) next.before++;
    if (!text.startsWith("-")) next.after++;
    return { number, text };
  });
}
