import { costText } from "../../cli/spending.ts";
import { formatTokens, formatUsd } from "../../core/format.ts";
import { resumeCommand } from "../../core/shell.ts";
import { type SessionDetail, type TurnSummary, totalTokens } from "../../index.ts";
import { link, turnLink } from "../address.ts";
import { BarChart } from "./chart.tsx";
import { Ago, count } from "./text.tsx";

export function SessionFacts({ session }: { session: SessionDetail }) {
  const { name, running, runtime, model, access, cwd, turnCount, usage, budgetUsd, waste } = session;
  const facts = {
    Runtime: `${runtime} ${model ?? ""}`,
    Access: access,
    Directory: cwd,
    Turns: count(turnCount),
    Tokens: formatTokens(totalTokens(usage)),
    Cost: costText(session) + (budgetUsd === null ? "" : ` of ${formatUsd(budgetUsd)}`),
    Waste: waste && `about ${formatTokens(waste.avoidableTokens)} tokens`,
    "Last used": <Ago at={session.lastUsedAt} />,
    Memories: <a href={link("memories", { session: name })}>What it can recall</a>,
  };
  return (
    <section id="facts">
      <h1>
        {name} {running && <span class="tag running">running</span>}
      </h1>
      <dl>
        {Object.entries(facts).map(
          ([term, value]) =>
            value && (
              <div class="fact">
                <dt>{term}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
      <code class="command">{resumeCommand(name)}</code>
    </section>
  );
}

/** Covers all of `session.turns`. The bars of the turns that are `shown` stand out, and each leads to its turn. */
export function TurnCharts({
  session: { name, turns },
  shown,
}: {
  session: SessionDetail;
  shown: TurnSummary[];
}) {
  const chart = (title: string, style: string, tokensOf: (turn: TurnSummary) => number) => {
    const bars = turns.map((turn) => ({
      label: `Turn ${turn.turn}`,
      href: turnLink(name, turn.turn),
      faint: !shown.includes(turn),
      parts: [
        { value: tokensOf(turn), style, title: `Turn ${turn.turn}: ${formatTokens(tokensOf(turn))} tokens` },
      ],
    }));
    return (
      <figure>
        <figcaption>{title}</figcaption>
        {turns.some(tokensOf) ? (
          <BarChart name={title} bars={bars} format={formatTokens} />
        ) : (
          <p class="muted">None in these turns.</p>
        )}
      </figure>
    );
  };
  return (
    <section id="charts">
      {chart("Context size by turn", "series-0", (turn) => turn.contextTokens ?? 0)}
      {chart("Replay waste by turn", "series-2", (turn) => turn.waste?.avoidableTokens ?? 0)}
    </section>
  );
}
