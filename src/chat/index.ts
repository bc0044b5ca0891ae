import { notice } from "../cli/output.ts";
import { resumeCommand } from "../core/shell.ts";
import type { ChatOptions, Muster, MusterOptions, TurnOptions } from "../index.ts";
import { bindKeys } from "./keys.ts";
import { Loop } from "./loop.ts";
import { offerWhenNotReady } from "./offers.ts";

const SIGNALS = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };

/** Chats on the terminal until the user leaves, and puts the terminal back as it was. */
export async function chatOnTerminal(
  muster: Muster,
  options: MusterOptions,
  flags: ChatOptions & TurnOptions,
): Promise<void> {
  const app = new Loop(muster, options, flags);
  const { view } = app;
  await app.open(flags);
  bindKeys(app);
  // A second signal finds no handler, and ends Muster at once.
  for (const [signal, code] of Object.entries(SIGNALS))
    process.once(signal, () => {
      process.exitCode = code;
      view.screen.stop();
      app.exit();
    });
  // The terminal has gone, and can be neither read nor restored.
  for (const event of ["end", "error"]) process.stdin.on(event, () => app.exit());

  view.screen.start();
  try {
    // Some checks start a program, and nobody should wait for that before typing.
    // They know only of the default model, so a model of the user's choice is left to its first turn.
    if (app.conversation.settings.model === undefined)
      offerWhenNotReady(app).catch((error) => view.sayError(error));
    await app.run();
    await view.screen.terminal.drainInput(300, 20);
  } finally {
    view.screen.stop();
  }
  const { conversation } = app;
  // A store that cannot be reached now may well be there later.
  const exists = await conversation.refresh().catch(() => true);
  const { name } = conversation;
  if (exists && name !== undefined) notice(`\nContinue with: ${resumeCommand(name)}`);
}
