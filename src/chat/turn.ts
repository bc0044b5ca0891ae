import { MusterError, type TurnResult } from "../index.ts";
import type { App } from "./app.ts";
import { offerAfterLimit, offerWhenNotReady } from "./offers.ts";
import { warning } from "./theme.ts";
import { TurnView } from "./turn-view.ts";

/** Runs a prompt, and says whether its turn completed. */
export async function runPrompt(app: App, prompt: string): Promise<boolean> {
  const { view, conversation } = app;
  const turn = new TurnView(app.muster, view);
  let result: TurnResult | undefined;
  view.live = turn;
  view.offer = undefined;
  view.spinner.start();
  try {
    for await (const event of conversation.turn(prompt, app.signal)) {
      if (event.type === "turn.ended") result = event;
      await turn.show(event);
    }
  } catch (error) {
    // A prompt that was refused is in no record, so it goes back to the editor with whatever is queued.
    if (!turn.started) view.queued.unshift(prompt);
    throw (await conversation.refresh()) ? error : deleted(conversation.existing);
  } finally {
    await turn.finish();
    view.live = undefined;
  }
  await conversation.configure();
  view.editor.addToHistory(conversation.lastPrompt);
  if (result && result.status !== "completed") await explain(app, result);
  return result?.status === "completed";
}

const deleted = (name: string) =>
  new MusterError("not-found", `The session "${name}" has been deleted.`, "/new starts another.");

/** The library's hints for a limit are commands for a shell. Here there is a key for that. */
async function explain(app: App, result: TurnResult): Promise<void> {
  const { error } = result;
  if (!error) return app.view.say("Interrupted. The steps so far are saved.", warning);
  if (error.kind !== "limit") app.view.sayError(new MusterError("failed", error.message, error.hint));
  if (error.kind === "auth" || error.kind === "unavailable") return offerWhenNotReady(app);
  if (error.kind !== "limit") return;
  const reset = error.resetsAt && `The limit resets at ${new Date(error.resetsAt).toLocaleString()}.`;
  app.view.sayError(new MusterError("failed", error.message, reset || undefined));
  await offerAfterLimit(app, result.runtime);
}
