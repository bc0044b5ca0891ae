import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** The path of a file that the build puts in `dist/`, from the bundle and from the sources alike. */
export const builtFile = (name: string): string =>
  join(dirname(createRequire(import.meta.url).resolve("muster")), name);
