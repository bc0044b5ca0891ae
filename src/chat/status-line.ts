import { visibleWidth } from "@earendil-works/pi-tui";
import { costText } from "../cli/spending.ts";
import { formatTokens } from "../core/format.ts";
import type { ChatSetup, Spending } from "../index.ts";
import { cut, shown } from "./text.ts";
import { accent, dim, warning } from "./theme.ts";

const SHORTEST = 8;

export interface Status extends ChatSetup {
  /** The size of the latest request. */
  contextTokens: number | null;
  spent: Spending | null;
}

/** The session's name gives way first and then the model, since the rest says what the next prompt may do and cost. */
export function statusLine(
  { name, runtime, model, access, contextTokens, spent }: Status,
  width: number,
): string {
  const facts = [
    access === "full" ? warning("full access") : dim(access),
    contextTokens && dim(`${formatTokens(contextTokens)} context`),
    spent && dim(costText(spent)),
  ];
  const rest = facts.map((fact) => (fact ? dim(" · ") + fact : "")).join("");
  const room = width - visibleWidth(rest) - 2;
  const agent = shown(model ? ` · ${runtime} ${model}` : ` · ${runtime}`);
  const title = cut(shown(name ?? "new session"), Math.max(SHORTEST, room - visibleWidth(agent)));
  return `  ${accent(title)}${dim(cut(agent, Math.max(SHORTEST, room - visibleWidth(title))))}${rest}`;
}
