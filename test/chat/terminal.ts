import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { shellWord } from "../../src/core/shell.ts";
import { PROGRAM } from "../support/paths.ts";
import type { World } from "../support/scratch-world.ts";
import { until } from "../support/until.ts";

const TMUX_SETTINGS = "set -g status off\nset -s escape-time 0\nset -g history-limit 10000\n";

/** A shell in a tmux server of the world's own, which ends with the world. */
export class Terminal {
  constructor(
    private readonly world: World,
    { rows = 24, shell = "bash --norc --noprofile" } = {},
  ) {
    world.write(
      join(world.bin, "muster"),
      `#!/bin/sh\nexec ${shellWord(process.execPath)} ${shellWord(PROGRAM)} "$@"\n`,
      0o755,
    );
    const settings = world.write(join(world.root, "tmux.conf"), TMUX_SETTINGS);
    this.tmux("-f", settings, "new-session", "-d", "-x", "80", "-y", String(rows), `PS1='$ ' exec ${shell}`);
  }

  tmux(...args: string[]) {
    const { root, repo, env } = this.world;
    return execFileSync("tmux", ["-u", "-S", join(root, "tmux"), ...args], {
      cwd: repo,
      env,
      encoding: "utf8",
    });
  }

  /** The scrollback and the screen. */
  get text() {
    return this.tmux("capture-pane", "-p", "-S", "-").trimEnd();
  }

  get lastLine() {
    return this.text.split("\n").at(-1);
  }

  type(text: string) {
    this.tmux("send-keys", "-l", "--", text);
  }

  press(...keys: string[]) {
    this.tmux("send-keys", ...keys);
  }

  /** Enters a line, and waits for `expected` to show. */
  async enter(line: string, expected?: string | RegExp) {
    this.type(`${line}\r`);
    if (expected) await this.shows(expected);
  }

  /** Enters a line, and waits for `expected` and the end of the turn. */
  async turn(line: string, expected: string | RegExp = "Done.") {
    await this.enter(line, expected);
    await until(() => !this.text.includes("Esc interrupts"));
  }

  async shows(expected: string | RegExp) {
    const found = () =>
      typeof expected === "string" ? this.text.includes(expected) : expected.test(this.text);
    await until(found, 25_000).catch(() => {
      throw new Error(`The terminal never showed ${expected}:\n${this.text}`);
    });
  }
}

export async function openChat(world: World, command = "muster", options = {}) {
  const terminal = new Terminal(world, options);
  await terminal.enter(command, "Ask anything");
  return terminal;
}
