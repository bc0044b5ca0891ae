import { costText } from "../../cli/spending.ts";
import { formatTokens, formatUsd, plural } from "../../core/format.ts";
import { type LedgerRow, type Muster, MusterError, type Spending, totalTokens } from "../../index.ts";
import { link, numberIn, type Query } from "../address.ts";
import { BarChart } from "../parts/chart.tsx";
import { Empty, Page } from "../parts/page.tsx";
import { count } from "../parts/text.tsx";

const PERIODS = [7, 30, 90, 365];
/** The stylesheet has this many colours. Further models share a grey. */
const COLOURS = 6;

const MEASURES = {
  Cost: { of: (row: Spending) => row.costUsd ?? 0, format: formatUsd },
  Tokens: { of: (row: Spending) => totalTokens(row.usage), format: formatTokens },
};

const dayNames = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeZone: "UTC" });
const dayName = (day = "") => dayNames.format(new Date(day));

export async function costView(muster: Muster, query: Query) {
  const days = numberIn(query, "days") ?? 30;
  if (!PERIODS.includes(days))
    throw new MusterError("invalid", `"days" must be one of ${PERIODS.join(", ")}.`);
  const { rows: models, total } = await muster.tokens({ by: "model", days });
  const daily = await muster.tokens({ by: "day", perModel: true, days });
  const show = (query.show ?? (total.costUsd === null ? "Tokens" : "Cost")) === "Tokens" ? "Tokens" : "Cost";
  const { of, format } = MEASURES[show];
  const rank = (row: LedgerRow) => models.findIndex(({ model }) => model === row.model);
  const styleOf = (row: LedgerRow) => `series-${Math.min(rank(row), COLOURS)}`;
  const bars = (daily.days ?? []).map((day) => ({
    label: dayName(day),
    parts: daily.rows
      .filter((row) => row.day === day)
      .sort((a, b) => rank(a) - rank(b))
      .map((row) => ({
        value: of(row),
        style: styleOf(row),
        title: `${dayName(day)}, ${row.model}: ${format(of(row))}`,
      })),
  }));
  const choice = (text: string, change: Query, current: boolean) => (
    <a href={link("cost", { ...query, ...change })} aria-current={current ? "true" : undefined}>
      {text}
    </a>
  );
  return (
    <Page title="Cost" caller={muster.caller} tab="Cost">
      <div class="heading">
        <h1>Cost</h1>
        <nav class="choices" aria-label="Period">
          {PERIODS.map((period) => choice(`${period} days`, { days: String(period) }, period === days))}
        </nav>
      </div>
      {total.runs === 0 ? (
        <Empty>No runs in the last {days} days.</Empty>
      ) : (
        <>
          <Totals total={total} />
          <figure class="card">
            <figcaption>
              {show} by day and model
              <nav class="choices" aria-label="Measure">
                {Object.keys(MEASURES).map((name) => choice(name, { show: name }, name === show))}
              </nav>
            </figcaption>
            <BarChart name={`${show} by day and model`} bars={bars} format={format} />
            <ul class="legend">
              {models.filter(of).map((row) => (
                <li>
                  <span class={`swatch ${styleOf(row)}`} />
                  {row.model}
                </li>
              ))}
            </ul>
          </figure>
          <SpendTable rows={models} styleOf={styleOf} />
          <details class="more">
            <summary>Each day's figures</summary>
            <SpendTable rows={daily.rows} styleOf={styleOf} />
          </details>
          <p class="muted">
            Costs are list prices, which a subscription does not bill. A + marks a cost that leaves out an
            unpriced run, or a request that was cut off.
          </p>
        </>
      )}
    </Page>
  );
}

function Totals({ total }: { total: Spending }) {
  const { usage, runs, unpricedRuns, waste } = total;
  const wasted = `about ${formatTokens(waste?.avoidableTokens ?? 0)} tokens`;
  const tiles = [
    [
      "At list prices",
      costText(total),
      unpricedRuns > 0 ? `${plural(unpricedRuns, "run")} unpriced` : "every run priced",
    ],
    ["Tokens", formatTokens(totalTokens(usage)), `${formatTokens(usage.cacheRead)} from the cache`],
    ["Runs", count(runs), "one model's work in one turn"],
    ["Replay waste", waste ? formatUsd(waste.avoidableUsd) : "None", waste ? wasted : "no run is flagged"],
  ];
  return (
    <dl class="tiles">
      {tiles.map(([term, value, note]) => (
        <div class="card">
          <dt>{term}</dt>
          <dd>
            {value}
            <small>{note}</small>
          </dd>
        </div>
      ))}
    </dl>
  );
}

function SpendTable({ rows, styleOf }: { rows: LedgerRow[]; styleOf(row: LedgerRow): string }) {
  return (
    <table class="card">
      <thead>
        <tr>
          {rows[0]?.day && <th>Day</th>}
          <th>Model</th>
          {["Runs", "Input", "Cached", "Output"].map((name) => (
            <th class="number wide">{name}</th>
          ))}
          <th class="number">Cost</th>
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr>
            {row.day && <td>{dayName(row.day)}</td>}
            <td class="name">
              <span class={`swatch ${styleOf(row)}`} />
              {row.model}
            </td>
            <td class="number wide">{count(row.runs)}</td>
            {[row.usage.input + row.usage.cacheWrite, row.usage.cacheRead, row.usage.output].map((tokens) => (
              <td class="number wide">{formatTokens(tokens)}</td>
            ))}
            <td class="number">{costText(row)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
