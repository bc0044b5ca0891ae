import { oneLine } from "../cli/output.ts";
import { describeCall } from "../cli/step-label.ts";
import { plural } from "../core/format.ts";
import type { ToolCall, ToolResult } from "../index.ts";
import { cut, hanging, shown } from "./text.ts";
import { bad, bold, dim, good, warning } from "./theme.ts";

const OUTPUT_LINES = 4;

/** A tool step in a few lines: the call, and the end of its output once it has one. */
export function stepLines(call: ToolCall, result: ToolResult | undefined, width: number): string[] {
  const [name = "", ...subject] = oneLine(describeCall(call), width).split(" ");
  const heading = `${markOf(result)} ${bold(name)} ${subject.join(" ")}`;
  const output = result ? hanging(dim("  └ "), outputLines(result, width)) : [];
  return ["", heading, ...output].map((line) => cut(line, width));
}

function markOf(result: ToolResult | undefined): string {
  if (!result) return dim("◦");
  if (result.denied) return warning("✗ denied");
  return result.isError ? bad("✗") : good("✓");
}

function outputLines({ output }: ToolResult, width: number): string[] {
  const lines = output.split("\n").filter((line) => line.trim() !== "");
  const hidden = lines.length > OUTPUT_LINES ? lines.length - OUTPUT_LINES + 1 : 0;
  const last = lines.slice(hidden).map((line) => shown(line.slice(0, width * 4)));
  return [...(hidden > 0 ? [`… ${plural(hidden, "earlier line")}`] : []), ...last].map(dim);
}
