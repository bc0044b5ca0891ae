import { caveatsOf, fileLine, summaryText } from "../../cli/changes-printer.ts";
import { plural } from "../../core/format.ts";
import type { UndoPlan } from "../../index.ts";
import type { App } from "../app.ts";
import { question } from "../dialogs.ts";
import { diffCard } from "../diff-card.ts";
import { warning } from "../theme.ts";
import { type SlashCommand, turnIn } from "./command.ts";

export const diff: SlashCommand = {
  name: "diff",
  argument: "[TURN]",
  summary: "show what the last turn changed on disk",
  async run({ muster, view, conversation }, argument) {
    const changes = await muster.changes.list(conversation.existing, { turn: turnIn(argument) });
    const { session, turn, count } = changes;
    const diffs = await muster.changes.diffs(session, { turn });
    for (const one of diffs) view.print(diffCard(one, view.width));
    if (count > diffs.length) view.say("`muster changes --patch` shows the other files.");
    view.say(count > 0 ? `Turn ${turn}: ${summaryText(changes)}` : `Turn ${turn} changed no files.`);
    for (const caveat of caveatsOf(changes)) view.say(caveat, warning);
  },
};

export const undo: SlashCommand = {
  name: "undo",
  argument: "[TURN]",
  summary: "take back the last turn's file changes",
  async run(app, argument) {
    const { muster, view, conversation } = app;
    const plan = await muster.changes.planUndo(conversation.existing, { turn: turnIn(argument) });
    // With a conflict there is nothing to ask: the undo is refused, and says why.
    if (plan.conflicts.length === 0 && !(await consents(app, plan))) return view.say("Nothing was changed.");
    const confirm = async ({ cautions }: UndoPlan) =>
      cautions.every((caution) => plan.cautions.includes(caution));
    const onWait = (text: string) => view.say(text);
    const { turn, warnings } = await muster.changes.undo(plan.session, { turn: plan.turn, confirm, onWait });
    view.say(`Undid turn ${plan.turn}. /undo ${turn} brings its changes back.`);
    for (const text of warnings) view.say(text, warning);
    await conversation.configure();
  },
};

function consents(app: App, { turn, files, cautions }: UndoPlan): Promise<boolean | undefined> {
  for (const caution of cautions) app.view.say(caution, warning);
  app.view.print(["", ...files.map((file) => `  ${fileLine(file)}`)]);
  return app.ask(question(`Undo ${plural(files.length, "change")} of turn ${turn}?`));
}
