import { visibleWidth } from "@earendil-works/pi-tui";
import { costText } from "../cli/spending.ts";
import { type ChatSetup, formatTokens, type Spending } from "../index.ts";
import { cut, shown } from "./text.ts";
import { accent, dim, warning } from "./theme.ts";

const SHORTEST_NAME = 8;

export interface Status extends ChatSetup {
  /** The size of the latest request. */
  contextTokens: number | null;
  spent: Spending | null;
}

/** The session's name gives way first, since the rest says what the next prompt may do and cost. */
export function statusLine(
  { name, runtime, model, access, contextTokens, spent }: Status,
  width: number,
): string {
  const facts = [
    dim(shown(model ? `${runtime} ${model}` : runtime)),
    access === "full" ? warning("full access") : dim(access),
    contextTokens && dim(`${formatTokens(contextTokens)} context`),
    spent && dim(costText(spent)),
  ];
  const rest = facts.map((fact) => (fact ? dim(" · ") + fact : "")).join("");
  const room = Math.max(SHORTEST_NAME, width - visibleWidth(rest) - 2);
  return `  ${accent(cut(shown(name ?? "new session"), room))}${rest}`;
}
