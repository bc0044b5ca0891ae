import { type Command, InvalidArgumentError, Option } from "commander";
import { GROUPINGS, type LedgerQuery } from "../../index.ts";
import { wantsJson, wholeNumber, withMuster } from "../invocation.ts";
import { ledgerCsv, printLedger } from "../ledger-printer.ts";
import { stdout } from "../output.ts";

const PAGE = 20;
const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

export function define(command: Command): void {
  command
    .description("Show tokens and their cost at list prices, which a subscription does not bill.")
    .option("--session <name>", "only this session")
    .addOption(
      new Option("--by <grouping>", "one row for each (default: session; run for one session)").choices(
        GROUPINGS,
      ),
    )
    .option("--since <when>", "from a date (2027-01-31) or an age (12h, 7d, 2w)", parseSince)
    .option("--waste", "only the runs that a fold would have made much cheaper")
    .option("--limit <n>", `at most this many rows (default: ${PAGE}; all with --json or --csv)`, wholeNumber)
    .addOption(new Option("--csv", "print CSV").conflicts("json"))
    .action(({ csv, ...query }: LedgerQuery & { csv?: boolean }) =>
      withMuster(command, async (muster) => {
        if (csv) return stdout.write(ledgerCsv(await muster.tokens(query)));
        if (wantsJson(command)) return stdout.json(await muster.tokens(query));
        printLedger(await muster.tokens({ ...query, limit: query.limit ?? PAGE + 1 }), query.limit ?? PAGE);
      }),
    );
}

function parseSince(typed: string): Date {
  const [, count, unit = ""] = /^(\d{1,6}) ?([mhdw])$/i.exec(typed) ?? [];
  if (count) return new Date(Date.now() - Number(count) * (UNIT_MS[unit.toLowerCase()] ?? 0));
  // A bare date means local midnight, as the days in a report do.
  const [, day = "", time = "00:00"] = /^(\d{4}-\d\d-\d\d)(?:[T ](.+))?$/.exec(typed) ?? [];
  const date = new Date(`${day}T${time}`);
  if (day && new Date(day).toJSON()?.startsWith(day) && date.toJSON()) return date;
  throw new InvalidArgumentError("Give a date such as 2027-01-31, or an age such as 12h, 7d or 2w.");
}
