import { lstatSync, type Stats } from "node:fs";
import { join, relative } from "node:path";
import { upFrom } from "../../core/paths.ts";
import type { JsonObject } from "../json.ts";
import type { Overrides } from "./overrides.ts";

const entriesIn = (folder: string, names: unknown[]): Stats[] =>
  names.flatMap((name) => lstatSync(join(folder, String(name)), { throwIfNoEntry: false }) ?? []);

/** Every file that Codex, with these settings, could take for the project's instructions. */
export function projectDocs(cwd: string, config: JsonObject): Stats[] {
  const names = ["AGENTS.override.md", "AGENTS.md", config.project_doc_fallback_filenames ?? []].flat();
  return upFrom(cwd).flatMap((folder) => entriesIn(folder, names));
}

/**
 * Once anything is hidden, Codex looks for the project's root from inside its sandbox. In a subfolder it
 * finds the sandbox's own `.git` placeholder, and misses the AGENTS.md above. The way down from the real
 * root marks that root just as well.
 */
export function projectRoot(cwd: string, config: JsonObject): Overrides {
  const markers = [config.project_root_markers ?? ".git"].flat();
  const root = upFrom(cwd).find((folder) => entriesIn(folder, markers).length > 0);
  return root && root !== cwd ? { project_root_markers: [relative(root, cwd)] } : {};
}
