// Installs the pinned agent programs that the tests and the benchmark drive. They come to about 1 GB, so
// they are a package of their own and wait for their first use.
import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, readFileSync, writeFileSync } from "node:fs";

const modules = "test/agents/node_modules";
const stamp = `${modules}/.installed-lock`;
const lock = readFileSync("test/agents/package-lock.json", "utf8");

// A link leads to another checkout's install, which that checkout keeps up.
const isLinked = lstatSync(modules, { throwIfNoEntry: false })?.isSymbolicLink();
const isCurrent = existsSync(stamp) && readFileSync(stamp, "utf8") === lock;

if (!isLinked && !isCurrent) {
  console.error("Installing the pinned Codex, Claude Code and Pi in test/agents…");
  // Pi's packages would warn that they need a newer Node, which this very install brings.
  execFileSync("npm", ["ci", "--loglevel=error", "--no-audit", "--no-fund"], {
    cwd: "test/agents",
    stdio: "inherit",
  });
  writeFileSync(stamp, lock);
}
