import type { SelectItem } from "@earendil-works/pi-tui";
import { oneLine } from "../../cli/output.ts";
import { ACCESS_LEVELS, type Access, type ChatSettings, checkRuntimes, MusterError } from "../../index.ts";
import type { App } from "../app.ts";
import { picker } from "../dialogs.ts";
import type { SlashCommand } from "./command.ts";

const ACCESS_MEANS: Record<Access, string> = {
  "read-only": "reads files, and changes nothing",
  "workspace-write": "writes in the session's directory; no network",
  full: "does whatever you could, without asking",
};

const ACCESS_CHOICES = ACCESS_LEVELS.map((level) => ({
  value: level,
  label: level,
  description: ACCESS_MEANS[level],
}));

/** Checking starts programs, which is too slow to repeat for every key. */
let checked: Promise<SelectItem[]> | undefined;

async function runtimeChoices(app: App): Promise<SelectItem[]> {
  return (await checkRuntimes(app.options)).map(({ runtime, checks }) => {
    const fault = checks.find(({ status }) => status === "fail");
    return {
      value: runtime,
      label: runtime,
      description: fault ? oneLine(`not ready: ${fault.detail}`) : "ready",
    };
  });
}

async function change(app: App, settings: ChatSettings, said: string): Promise<void> {
  const onWait = (text: string) => app.view.say(text);
  await app.conversation.configure({ ...settings, signal: app.signal, onWait });
  app.view.say(said);
}

export const runtime: SlashCommand = {
  name: "runtime",
  argument: "[NAME]",
  summary: "move to another runtime, with the history",
  choices(app) {
    checked ??= runtimeChoices(app);
    return checked;
  },
  async run(app, typed) {
    const chosen = typed || (await app.ask(picker("Runtime", await runtimeChoices(app))));
    if (chosen === undefined) return;
    await change(app, { runtime: chosen }, `The next turn runs on ${chosen}.`);
    app.view.offer = undefined;
  },
};

export const model: SlashCommand = {
  name: "model",
  argument: "[MODEL]",
  summary: "change the runtime's model",
  async run(app, typed) {
    const { runtime, model } = app.conversation.status;
    if (typed === "")
      app.view.say(`${runtime} uses ${model ?? "its default model"}. /model MODEL changes that.`);
    else if (/\s/.test(typed))
      throw new MusterError("invalid", `"${typed}" is not a model's name: it has a space.`);
    else await change(app, { model: typed }, `The next turn uses ${typed}.`);
  },
};

export const access: SlashCommand = {
  name: "access",
  alias: "permissions",
  argument: "[LEVEL]",
  summary: "change what the agent may do",
  choices: async () => ACCESS_CHOICES,
  async run(app, typed) {
    const chosen = typed || (await app.ask(picker("Access", ACCESS_CHOICES)));
    if (chosen === undefined) return;
    const level = ACCESS_LEVELS.find((known) => known === chosen);
    if (!level)
      throw new MusterError(
        "invalid",
        `There is no access level "${chosen}".`,
        `Choose from: ${ACCESS_LEVELS.join(", ")}.`,
      );
    await change(app, { access: level }, `Access is now ${level}: the agent ${ACCESS_MEANS[level]}.`);
  },
};

export const fresh: SlashCommand = {
  name: "fresh",
  alias: "compact",
  summary: "go on in a new thread with folded history",
  run({ view, conversation }) {
    conversation.fresh = true;
    view.offer = undefined;
    view.say("The next turn starts a fresh thread, with the history folded.");
  },
};
