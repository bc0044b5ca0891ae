import { isKeyRelease, type KeyId, matchesKey } from "@earendil-works/pi-tui";
import type { App } from "./app.ts";

function interrupt(app: App): boolean {
  const { dialog, live } = app.view;
  if (dialog && !live) dialog.dismiss();
  else if (app.isBusy) app.interrupt();
  else return false;
  return true;
}

const isBlank = ({ view }: App) => !view.dialog && view.editor.isEmpty;

/** Each gives `false` to leave the key to the editor or the dialog. */
const BINDINGS: [KeyId, (app: App) => boolean][] = [
  ["escape", (app) => !app.view.editor.isShowingAutocomplete() && interrupt(app)],
  [
    "ctrl+c",
    (app) => {
      if (interrupt(app)) return true;
      if (isBlank(app)) app.exit();
      else app.view.editor.putAside();
      return true;
    },
  ],
  [
    "ctrl+d",
    (app) => {
      const leaves = app.view.editor.isEmpty && (!app.view.dialog || app.view.live !== undefined);
      if (leaves) app.exit();
      return leaves;
    },
  ],
  [
    "ctrl+z",
    ({ view }) => {
      void view.screen.lend(() => process.kill(0, "SIGTSTP"));
      return true;
    },
  ],
  [
    "tab",
    (app) => {
      const { offer } = app.view;
      if (!offer || !isBlank(app)) return false;
      app.view.offer = undefined;
      offer.take();
      return true;
    },
  ],
];

export function bindKeys(app: App): void {
  app.view.screen.addInputListener((data) => {
    if (isKeyRelease(data)) return undefined;
    const consume = BINDINGS.some(([key, press]) => matchesKey(data, key) && press(app));
    if (consume) app.view.draw();
    return { consume };
  });
}
