import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

/** No settings or instructions are this large. */
const MAX_BYTES = 4 * 1024 * 1024;

/** The text of a file that need not exist. Anything that cannot be read counts as empty. */
export function textOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= MAX_BYTES ? new TextDecoder().decode(readFileSync(path)) : "";
  } catch {
    return "";
  }
}

/** The files with `extension` in and below a folder that need not exist. */
export function filesBelow(folder: string, extension: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return filesBelow(path, extension);
      return entry.name.endsWith(extension) ? [path] : [];
    });
  } catch {
    return [];
  }
}
