import { spawnSync } from "node:child_process";
import type { SlashCommand } from "./command.ts";

export const demo: SlashCommand = {
  name: "demo",
  summary: "see Muster work, with no key and no agent",
  run({ view }) {
    view.print([""]);
    return view.screen.lend(() =>
      spawnSync(process.execPath, [...process.argv.slice(1, 2), "demo"], { stdio: "inherit" }),
    );
  },
};
