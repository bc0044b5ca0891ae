import { briefingLines } from "../cli/briefing.ts";
import { pathText } from "../cli/changes-printer.ts";
import type { App } from "./app.ts";
import { offer } from "./offers.ts";
import { cut, shown, wrapped } from "./text.ts";
import { bold, dim } from "./theme.ts";

const HISTORY_TURNS = 50;

/** Opens a session on the screen: its name and place, and the briefing if it has a past. */
export async function welcome(app: App): Promise<void> {
  const { muster, view, conversation } = app;
  const { name, cwd } = conversation.status;
  view.offer = undefined;
  view.print([
    "",
    ...wrapped("  ", `${bold(shown(name ?? "New session"))} ${dim(`in ${pathText(cwd)}`)}`, view.width),
  ]);
  await loadHistory(app);
  if (conversation.name === undefined) return;
  const briefing = await muster.sessions.briefing(conversation.name);
  view.print(["", ...briefingLines(briefing, view.width - 2).map((line) => cut(`  ${line}`, view.width))]);
  conversation.briefed = briefing.drift.notice;
  if (briefing.outlook?.freshPays && !conversation.fresh)
    offer(app, "takes the fresh thread, which costs less", "/fresh");
}

/** The editor's history comes from the record, so no prompt is stored a second time, with its secrets. */
async function loadHistory({ muster, view, conversation }: App): Promise<void> {
  const name = conversation.name ?? (await muster.sessions.list({ here: true, limit: 1 }))[0]?.name;
  if (name === undefined) return;
  const { turns } = await muster.sessions.show(name, { count: HISTORY_TURNS });
  for (const { prompt, origin } of turns) if (origin !== "undo") view.editor.addToHistory(prompt);
}
