import { formatTokens, formatUsd, plural } from "../core/format.ts";
import { type Briefing, type Outlook, totalTokens } from "../index.ts";
import { fileLine } from "./changes-printer.ts";
import { ago, oneLine, stdout } from "./output.ts";
import { costText } from "./spending.ts";

const LABEL_WIDTH = 10;
const FILES = 5;

type Row = [label: string, text: string, style?: "yellow"];

/** Where a session stands, one fact a line. */
export function briefingLines(briefing: Briefing, width = stdout.columns): string[] {
  const { spent, outlook } = briefing;
  const rows: Row[] = [
    ...lastTurnRows(briefing, width),
    ...driftRows(briefing),
    ["Spent", `${formatTokens(totalTokens(spent.usage))} tokens, ${costText(spent)}`],
    ...(outlook ? outlookRows(outlook) : []),
  ];
  return rows.map(
    ([label, text, style]) =>
      stdout.style("dim", label.padEnd(LABEL_WIDTH)) + (style ? stdout.style(style, text) : text),
  );
}

function lastTurnRows({ last, undone }: Briefing, width: number): Row[] {
  if (!last) return [];
  const brief = (text: string) => oneLine(text, Math.max(20, width - LABEL_WIDTH));
  const when = ago(last.at).replace("now", "just now");
  const state = [last.status, `turn ${last.turn}, ${when}`, undone && "undone", last.error?.message];
  const ending = brief(state.filter(Boolean).join(" · "));
  const rows: Row[] = [
    ["Asked", brief(last.prompt)],
    ["Answered", brief(last.text)],
    ["Status", ending, last.status === "completed" ? undefined : "yellow"],
  ];
  return rows.filter(([, text]) => text !== "");
}

function driftRows({ drift: { count, files } }: Briefing): Row[] {
  if (count === 0) return [];
  const lines = [...files.slice(0, FILES).map(fileLine), ...(count > FILES ? ["…"] : [])];
  return [["Since", `${plural(count, "file")} changed on disk`], ...lines.map((line): Row => ["", line])];
}

function outlookRows({ contextTokens, cold, resumeUsd, freshTokens, freshUsd, freshPays }: Outlook): Row[] {
  const about = (tokens: number, usd: number | null) =>
    `about ${formatTokens(tokens)} tokens${usd === null ? "" : `, ${formatUsd(usd)}`}`;
  const cache = cold ? "the cache has likely expired" : "likely still cached";
  const resuming: Row = ["Resuming", `${about(contextTokens, resumeUsd)} (${cache})`];
  if (!freshPays) return [resuming];
  return [resuming, ["Fresh", `${about(freshTokens, freshUsd)} (a new thread with folded history)`]];
}
