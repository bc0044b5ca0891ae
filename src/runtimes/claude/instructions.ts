import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expandHome } from "../../core/home.ts";
import { isWithin, realPath, upFrom } from "../../core/paths.ts";
import type { RuntimeHost } from "../contract.ts";
import { filesBelow, textOf } from "./files.ts";
import { configDir } from "./program.ts";

const MAX_IMPORT_DEPTH = 5;
const CODE = /```[\s\S]*?```|`[^`\n]*`/g;
const IMPORT = /(?<=^|\s)@((?:\\ |\S)+)/g;

interface Place {
  cwd: string;
  checkout: string;
  hidden: string[];
}

/**
 * The user's and the project's `CLAUDE.md` files, rules and `@` imports, which Claude Code leaves out along
 * with the settings. A project is not trusted to pull in files from outside itself, by import or by link.
 */
export function readInstructions(host: RuntimeHost, { cwd, checkout, hidden }: Place): string[] {
  const texts = new Map<string, string>();

  function add(file: string, bounds: string, depth: number): void {
    if (depth > MAX_IMPORT_DEPTH || !existsSync(file)) return;
    const path = realPath(file);
    if (texts.has(path) || !isWithin(path, bounds) || hidden.some((folder) => isWithin(path, folder))) return;
    const text = textOf(path).trim();
    if (!text) return;
    texts.set(path, `Instructions from ${path}:\n\n${text}`);
    for (const [, written = ""] of text.replace(CODE, "").matchAll(IMPORT)) {
      const target = expandHome(host.env, written.replaceAll("\\ ", " "));
      add(resolve(dirname(path), target), bounds, depth + 1);
    }
  }

  const user = configDir(host);
  for (const file of [join(user, "CLAUDE.md"), ...filesBelow(join(user, "rules"), ".md")]) add(file, "/", 0);
  for (const folder of upFrom(cwd).reverse()) {
    const bounds = isWithin(folder, checkout) ? checkout : folder;
    for (const file of projectFiles(folder)) add(file, bounds, 0);
  }
  return [...texts.values()];
}

function projectFiles(folder: string): string[] {
  const main = [join(folder, "CLAUDE.md"), join(folder, ".claude", "CLAUDE.md")].filter(existsSync);
  return [
    ...(main.length > 0 ? main : [join(folder, "AGENTS.md")]),
    ...filesBelow(join(folder, ".claude", "rules"), ".md"),
    join(folder, "CLAUDE.local.md"),
  ];
}
