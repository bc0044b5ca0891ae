import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";

const SCRATCH = ".cache/types";
const RELATIVE_IMPORT = /(?:from |import\()"(\.[^"]*)\.ts"/g;

/** Writes the library's types to `outdir`: only the files that its entry point leads to. */
export function writeDeclarations(outdir) {
  rmSync(SCRATCH, { recursive: true, force: true });
  const emit = ["--noEmit", "false", "--noCheck", "--declaration", "--emitDeclarationOnly"];
  execFileSync("node_modules/.bin/tsc", [...emit, "--rootDir", "src", "--outDir", SCRATCH], {
    stdio: "inherit",
  });

  const reached = new Set(["index.d.ts"]);
  for (const file of reached) {
    cpSync(join(SCRATCH, file), join(outdir, file));
    for (const [, path] of readFileSync(join(SCRATCH, file), "utf8").matchAll(RELATIVE_IMPORT))
      reached.add(join(dirname(file), `${path}.d.ts`));
  }
}
