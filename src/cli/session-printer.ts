import { formatUsd, plural } from "../core/format.ts";
import { shellWord } from "../core/shell.ts";
import type { Briefing, SessionDetail, TurnSummary } from "../index.ts";
import { briefingLines } from "./briefing.ts";
import { summaryText } from "./changes-printer.ts";
import { ago, oneLine, plain, stdout } from "./output.ts";

const indented = (prefix: string, text: string) =>
  prefix + plain(text).trim().replaceAll("\n", `\n${prefix}`);

export function printSession(
  session: SessionDetail & { briefing: Briefing },
  recalled: Map<string, string>,
): void {
  const { name, runtime, model, access, cwd, turnCount, turns } = session;
  const facts = [model ? `${runtime} ${model}` : runtime, access, plural(turnCount, "turn")];
  stdout.line(`${stdout.style("bold", plain(name))} · ${plain(facts.join(" · "))}`);
  stdout.line(plain(cwd));
  stdout.line(["", ...briefingLines(session.briefing)].join("\n"));
  if (turns.length < turnCount)
    stdout.line(
      stdout.style("dim", `\n${plural(turnCount - turns.length, "earlier turn")}: --all shows them.`),
    );
  for (const turn of turns) printTurn(turn, recalled);
  stdout.line(stdout.style("dim", `\nContinue with: muster chat -c ${plain(shellWord(name))}`));
  for (const { runtime, command } of session.threads)
    if (command)
      stdout.line(stdout.style("dim", plain(`Or in ${runtime} itself: cd ${shellWord(cwd)} && ${command}`)));
}

function printTurn(turn: TurnSummary, recalled: Map<string, string>): void {
  const steps = turn.toolCalls > 0 ? [plural(turn.toolCalls, "step")] : [];
  const facts = [
    `Turn ${turn.turn}`,
    ago(turn.at),
    turn.runtime,
    turn.status,
    ...steps,
    formatUsd(turn.costUsd),
  ];
  stdout.line(`\n${stdout.style("dim", plain(facts.join(" · ")))}`);
  stdout.line(stdout.style("bold", indented("> ", turn.prompt)));
  if (turn.text) stdout.line(indented("  ", turn.text));
  for (const id of turn.recalled)
    stdout.line(
      stdout.style("dim", `  ${oneLine(`Recalled: ${id} ${recalled.get(id)}`, stdout.columns - 2)}`),
    );
  if (turn.changes?.count) stdout.line(stdout.style("dim", `  ${summaryText(turn.changes)}`));
  if (turn.error) stdout.line(stdout.style("red", indented("  ", turn.error.message)));
}
