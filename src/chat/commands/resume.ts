import type { SelectItem } from "@earendil-works/pi-tui";
import { ago, oneLine } from "../../cli/output.ts";
import { plural } from "../../core/format.ts";
import { MusterError } from "../../index.ts";
import type { App } from "../app.ts";
import { picker } from "../dialogs.ts";
import { shown } from "../text.ts";
import type { SlashCommand } from "./command.ts";

const THREADS = 100;

export const resume: SlashCommand = {
  name: "resume",
  argument: "[NAME]",
  summary: "move to another session, or adopt a thread",
  choices: sessionChoices,
  async run(app, typed) {
    const name = typed || (await pick(app));
    if (name !== undefined) await app.open({ continue: name });
  },
};

/** Lets the user choose among the sessions and this checkout's other threads, and gives a session's name. */
async function pick(app: App): Promise<string | undefined> {
  const { muster, signal } = app;
  const threads = await muster.threads.list({ here: true, unadopted: true, limit: THREADS });
  const threadChoices = threads.map(({ id, runtime, title, firstPrompt, lastUsedAt }) => ({
    value: id,
    label: oneLine(title ?? firstPrompt ?? id),
    description: `${ago(lastUsedAt)} · ${runtime} · not adopted yet`,
  }));
  const chosen = await app.ask(picker("Resume", [...(await sessionChoices(app)), ...threadChoices]));
  if (chosen === undefined || !threads.some(({ id }) => id === chosen)) return chosen;
  const [adoption] = await muster.threads.adopt([chosen], { signal });
  if (adoption?.session && adoption.status !== "failed") return adoption.session;
  throw new MusterError("failed", `That thread could not be adopted: ${adoption?.error}`);
}

async function sessionChoices({ muster }: App): Promise<SelectItem[]> {
  return (await muster.sessions.list()).map(({ name, runtime, turns, lastUsedAt }) => ({
    value: name,
    label: shown(name),
    description: shown([ago(lastUsedAt), runtime, plural(turns, "turn")].join(" · ")),
  }));
}
