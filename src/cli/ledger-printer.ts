import { formatTokens, plural } from "../core/format.ts";
import { type Grouping, type LedgerReport, type LedgerRow, type Spending, totalTokens } from "../index.ts";
import { notice, plain } from "./output.ts";
import { costText, wasteText } from "./spending.ts";
import { type Column, printTable } from "./table.ts";

const BAR_WIDTH = 8;

type Label = Exclude<keyof LedgerRow, keyof Spending>;

const labelsOf = (by: Grouping): Label[] =>
  by === "run" ? ["session", "turn", "day", "runtime", "model"] : by === "user" ? ["tenant", "user"] : [by];

export function printLedger({ by, rows, total }: LedgerReport, limit: number): void {
  if (rows.length === 0) {
    notice("No runs to show.");
    return;
  }
  const shown = rows.slice(0, limit);
  const size = (row: Spending) => (total.unpricedRuns > 0 ? totalTokens(row.usage) : (row.costUsd ?? 0));
  const largest = shown.reduce((most, row) => Math.max(most, size(row)), 0);
  const tenants = new Set(rows.map(({ tenant }) => tenant)).size;
  const label = (row: LedgerRow) =>
    by === "run"
      ? `${row.session} #${row.turn}`
      : tenants > 1
        ? `${row.tenant}/${row.user}`
        : String(row[by]);
  const count = (title: string, of: (row: Spending) => number): Column<LedgerRow> => ({
    title,
    cell: (row) => formatTokens(of(row)),
    right: true,
  });
  const model: Column<LedgerRow> = { title: "MODEL", cell: (row) => row.model ?? "", cut: "start" };
  printTable<LedgerRow>(
    [
      {
        title: by.toUpperCase(),
        cell: (row) => (row === total ? "total" : label(row)),
        cut: by === "run" ? "start" : "end",
      },
      ...(by === "run" ? [model] : []),
      count("INPUT", ({ usage }) => usage.input + usage.cacheWrite),
      count("CACHED", ({ usage }) => usage.cacheRead),
      count("OUTPUT", ({ usage }) => usage.output),
      { title: "COST", cell: costText, right: true },
      {
        title: "",
        cell: (row) => (row === total ? "" : bar(size(row) / (largest || 1)) + (row.waste ? " !" : "")),
      },
    ],
    [...shown, total],
  );
  if (rows.length > limit) notice("The total covers more rows. --limit N shows them.");
  printFootnotes(total);
}

function bar(share: number): string {
  const eighths = Math.max(1, Math.round(share * BAR_WIDTH * 8));
  return "█".repeat(eighths >> 3) + " ▏▎▍▌▋▊▉".charAt(eighths & 7).trim();
}

function printFootnotes({ unpricedRuns, incompleteRuns, waste }: Spending): void {
  notice("Costs are list prices, which a subscription does not bill.");
  if (unpricedRuns > 0)
    notice(`${plural(unpricedRuns, "run")} unpriced: add [prices."MODEL"] to config.toml.`);
  if (incompleteRuns > 0)
    notice(`${plural(incompleteRuns, "run")} incomplete: a request that was cut off may be missing.`);
  if (waste) notice(`! ${wasteText(waste)}`);
}

export function ledgerCsv({ by, rows }: LedgerReport): string {
  const labels = labelsOf(by);
  const counts = ["input", "cacheRead", "cacheWrite", "output", "reasoning"] as const;
  const lines = [
    [...labels, ...counts, "costUsd", "unpricedRuns", "incompleteRuns", "avoidableTokens", "avoidableUsd"],
    ...rows.map((row) => [
      ...labels.map((label) => row[label]),
      ...counts.map((count) => row.usage[count]),
      row.costUsd?.toFixed(6),
      row.unpricedRuns,
      row.incompleteRuns,
      row.waste?.avoidableTokens,
      row.waste?.avoidableUsd?.toFixed(6),
    ]),
  ];
  return lines.map((cells) => `${cells.map(csvCell).join(",")}\n`).join("");
}

/** A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
function csvCell(value: string | number | undefined): string {
  const text = plain(String(value ?? "")).replace(/(^|;)(?=\s*[=+\-@＝＋－＠])/g, "$1'");
  return /[",;\s]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
