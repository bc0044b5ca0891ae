import { existsSync, readdirSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import type { Program } from "../child.ts";
import type { Install } from "./install.ts";

const NPM_LAUNCHER = "/@openai/codex/bin/codex.js";

/**
 * npm installs Codex behind a script that starts Node only to find the binary. This names the same binary,
 * and spares every turn that start. Any other kind of install is run as it is.
 */
export function withoutLauncher({ program, env }: Install): Program {
  const { command } = program;
  const places = isAbsolute(command)
    ? [command]
    : (env.PATH ?? "").split(delimiter).map((dir) => join(dir, command));
  try {
    const launcher = realpathSync.native(places.find(existsSync) ?? "");
    if (!launcher.endsWith(NPM_LAUNCHER)) return program;
    const manifest = `@openai/codex-${process.platform}-${process.arch}/package.json`;
    const vendor = join(dirname(createRequire(launcher).resolve(manifest)), "vendor");
    const binaries = readdirSync(vendor).map((target) => join(vendor, target, "bin", "codex"));
    return { ...program, command: binaries.find(existsSync) ?? command };
  } catch {
    return program;
  }
}
