import type { Check, RuntimeReport } from "../index.ts";
import { plain, stdout } from "./output.ts";

const MARKS = { ok: ["green", "✓"], warning: ["yellow", "!"], fail: ["red", "✗"] } as const;

export function reportText({ runtime, ready, checks }: RuntimeReport): string {
  return [
    `${stdout.style("bold", runtime)}: ${ready ? "ready" : "not ready"}`,
    ...checks.map(checkText),
  ].join("\n");
}

function checkText({ name, status, detail, remedy }: Check): string {
  const [colour, mark] = MARKS[status];
  return `  ${stdout.style(colour, mark)} ${plain(`${name}: ${detail}${remedy ? `\n    ${remedy}` : ""}`)}`;
}
