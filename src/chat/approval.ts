import { labelOf } from "../cli/step-label.ts";
import type { ApprovalRequest } from "../index.ts";
import type { App } from "./app.ts";
import { question } from "./dialogs.ts";
import { shown, wrapped } from "./text.ts";
import { bold, dim, warning } from "./theme.ts";

/** Asks about one step at a time, so that each answer belongs to the action printed just above it. */
export function approver(app: App): (request: ApprovalRequest) => Promise<boolean> {
  let asked = Promise.resolve(false);
  return (request) => {
    asked = asked.then(() => askAbout(app, request));
    return asked;
  };
}

/** The action is printed whole, however long, so that the terminal can scroll through it. */
async function askAbout(app: App, { tool, action, reason }: ApprovalRequest): Promise<boolean> {
  const { view } = app;
  const lines = wrapped("", shown(action), view.width - 4);
  view.print([
    "",
    ...wrapped(warning("! "), `Approval needed: ${bold(shown(labelOf(tool)))}`, view.width),
    ...(reason ? wrapped("  ", dim(shown(reason)), view.width) : []),
    ...lines.map((line) => warning("  │ ") + line),
  ]);
  const allowed = await app.ask(
    question(lines.length > 1 ? `Allow all ${lines.length} lines of it?` : "Allow it?"),
  );
  view.print([dim(allowed ? "  Allowed." : "  Denied.")]);
  return allowed === true;
}
