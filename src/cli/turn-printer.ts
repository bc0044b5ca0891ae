import { formatTokens, formatUsd } from "../core/format.ts";
import { type Muster, promptTokens, type TurnEvent, type TurnResult } from "../index.ts";
import { liveChangePrinter, printChangeSummary } from "./changes-printer.ts";
import { notice, oneLine, plain, stderr, stdout } from "./output.ts";
import { recalledTexts } from "./recalls.ts";
import { wasteText } from "./spending.ts";
import { describeCall } from "./step-label.ts";

/** Prints a turn for people: replies on stdout as they stream, and everything else on stderr. */
export function turnPrinter(muster: Muster): (event: TurnEvent) => unknown {
  const printChange = liveChangePrinter();
  let streamed = false;
  let session = "";
  const endLine = () => {
    if (streamed) stdout.line();
    streamed = false;
  };
  return (event) => {
    switch (event.type) {
      case "turn.started":
        session = event.session;
        return undefined;
      case "text.delta":
        // A retry takes text back, which a pipe cannot do, so a pipe gets finished replies only.
        if (!stdout.isTerminal) return;
        streamed = true;
        return stdout.write(plain(event.text));
      case "reply":
        return streamed ? endLine() : stdout.line(plain(event.text));
      case "text.reset":
        return endLine();
      case "tool.call":
        endLine();
        return notice(`› ${oneLine(describeCall(event), stderr.columns - 2)}`);
      case "tool.result":
        return event.denied && stderr.line(stderr.style("yellow", `denied: ${oneLine(event.output, 300)}`));
      case "notice":
        endLine();
        return notice(event.text);
      case "recall":
        return printRecall(muster, session, event.memoryIds);
      case "file.changed":
        // Breaking into a reply as it streams would print it twice.
        return streamed || printChange(event);
      case "changes":
        endLine();
        return printChangeSummary(event);
      case "turn.ended":
        endLine();
        return printSummary(event);
      default:
        return undefined;
    }
  };
}

async function printRecall(muster: Muster, session: string, ids: string[]): Promise<void> {
  for (const text of (await recalledTexts(muster, session, ids)).values())
    notice(oneLine(`Recalled: ${text}`, stderr.columns));
}

function printSummary({ session, turn, runtime, model, usage, costUsd, waste }: TurnResult): void {
  const tokens = `${formatTokens(promptTokens(usage))} in, ${formatTokens(usage.output)} out`;
  const spent = promptTokens(usage) > 0 ? [tokens, formatUsd(costUsd)] : [];
  notice([session, `turn ${turn}`, model ? `${runtime} ${model}` : runtime, ...spent].join(" · "));
  if (waste) notice(wasteText(waste));
}
