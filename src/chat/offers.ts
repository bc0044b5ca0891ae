import { reportText } from "../cli/runtime-printer.ts";
import { checkRuntimes } from "../index.ts";
import type { App } from "./app.ts";
import { wrapped } from "./text.ts";
import { warning } from "./theme.ts";

/** Lets Tab enter these lines. */
export function offer(app: App, text: string, ...lines: string[]): void {
  app.view.offer = {
    text,
    take() {
      for (const line of lines) app.enter(line);
    },
  };
  app.view.draw();
}

/** Work never moves to another provider unasked. */
export async function offerAfterLimit(app: App, limited: string): Promise<void> {
  const other = (await checkRuntimes(app.options)).find(({ runtime, ready }) => ready && runtime !== limited);
  if (other)
    offer(app, `goes on with ${other.runtime}, with the history`, `/runtime ${other.runtime}`, "Go on.");
  else app.view.say("No other runtime is ready. `muster runtime doctor` says what each one needs.");
}

/** Says what to install or set if the session's runtime cannot run, and offers one that can, or the demo. */
export async function offerWhenNotReady(app: App): Promise<void> {
  const { view, options } = app;
  const { runtime } = app.conversation.status;
  const [own] = await checkRuntimes({ ...options, only: runtime });
  if (!own || own.ready) return;
  const reports = await checkRuntimes(options);
  if (runtime !== app.conversation.status.runtime) return;
  const other = reports.find(({ ready }) => ready);
  view.say(
    other ? `${runtime} is not ready.` : "No runtime is ready yet. Any one of these will do.",
    warning,
  );
  for (const report of other ? [own] : reports) {
    const faults = { ...report, checks: report.checks.filter(({ status }) => status === "fail") };
    const lines = reportText(faults).split("\n");
    view.print([
      "",
      ...lines.flatMap((line) => wrapped(`  ${/^ */.exec(line)}`, line.trimStart(), view.width)),
    ]);
  }
  if (other) offer(app, `moves to ${other.runtime}, which is ready`, `/runtime ${other.runtime}`);
  else offer(app, "runs the demo, which needs no key and no agent", "/demo");
}
