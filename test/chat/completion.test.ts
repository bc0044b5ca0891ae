import { expect, test } from "vitest";
import { createWorld } from "../support/world.ts";
import { Terminal } from "./terminal.ts";

const NAME = `it's "日本" $(touch ran) \`touch ran\` *!`;

test.each([
  ["bash --norc --noprofile", "source <(muster completion bash)"],
  ["zsh -f", "autoload compinit; compinit -u -D; source <(muster completion zsh)"],
  ["fish --no-config", "muster completion fish | source"],
])("%s completes commands, options, paths and session names as text", async (shell, install) => {
  const world = await createWorld();
  await world.muster(["chat", "--runtime", "native", "--session", NAME, "Hello"]);
  const terminal = new Terminal(world, { shell });
  await terminal.enter(`${install}; echo set'up'`, "setup");
  for (const [index, start] of ["it", '"it', "'it"].entries()) {
    await terminal.enter(
      `muster sessi\t--js\tsh\t${start}\t > ../shown; echo end'ed'${index}`,
      `ended${index}`,
    );
    expect(JSON.parse(world.read("../shown")).name).toBe(NAME);
  }
  terminal.type("muster --access read\t--cwd ../rep\t");
  await terminal.shows(/--access\s+read-only\s+--cwd\s+..\/repo\//);
  expect(world.exists("ran")).toBe(false);
});
