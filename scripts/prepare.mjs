// Runs before every build that npm starts by itself, and mends two faults of `npm install -g GIT-URL`.
import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, unlinkSync } from "node:fs";
import { join } from "node:path";

// npm prepares its temporary clone without the tools that the build needs.
if (!existsSync("node_modules/esbuild")) {
  const local = [
    "--global=false",
    "--prefix=.",
    "--include=dev",
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
  ];
  execFileSync("npm", ["ci", ...local], { stdio: "inherit" });
}

// It also links the installed package to that clone, unpacks through the link, and deletes the clone.
const { _PACOTE_NO_PREPARE_: isGitInstall, npm_config_global, npm_config_global_prefix } = process.env;
if (npm_config_global === "true" && isGitInstall) {
  const installed = join(npm_config_global_prefix, "lib/node_modules/muster");
  if (lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink()) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
}
