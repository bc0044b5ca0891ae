import { MusterError } from "../../index.ts";
import type { App } from "../app.ts";
import type { SlashCommand } from "./command.ts";

export const startNew: SlashCommand = {
  name: "new",
  alias: "clear",
  argument: "[NAME]",
  summary: "start a session with this one's settings",
  run: (app, name) => openNew(app, name || undefined),
};

export const name: SlashCommand = {
  name: "name",
  argument: "NAME",
  summary: "rename this session",
  async run(app, to) {
    const { muster, view, conversation } = app;
    if (conversation.name === undefined) return openNew(app, to);
    await muster.sessions.rename(conversation.name, to);
    await conversation.configure();
    view.say(`This session is now "${conversation.name}".`);
  },
};

export const fork: SlashCommand = {
  name: "fork",
  argument: "NAME",
  summary: "go on in a copy of this session",
  async run(app, to) {
    await app.muster.sessions.fork(app.conversation.existing, to);
    await app.open({ continue: to });
  },
};

async function openNew(app: App, session: string | undefined): Promise<void> {
  const { settings, status } = app.conversation;
  const options = { ...settings, session, cwd: status.cwd };
  // Opening a name that is taken would continue that session, and change its settings.
  const probe = await app.muster.chat(options);
  await probe.close();
  if (probe.name !== null)
    throw new MusterError(
      "invalid",
      `A session named "${probe.name}" already exists.`,
      `/resume ${probe.name} opens it.`,
    );
  await app.open(options);
}
