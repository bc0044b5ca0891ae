import { cpSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { writeDeclarations } from "./declarations.mjs";
import { entryPoints } from "./entry-points.mjs";
import { licenceNotices } from "./licences.mjs";

// Files that cannot be bundled, by their place in dist/.
const copies = {
  "vendor/sqlite/prebuilds": "node_modules/@photostructure/sqlite/prebuilds",
  "vendor/seccomp/x64": "node_modules/@anthropic-ai/sandbox-runtime/vendor/seccomp/x64",
  "vendor/seccomp/arm64": "node_modules/@anthropic-ai/sandbox-runtime/vendor/seccomp/arm64",
};

rmSync("dist", { recursive: true, force: true });
const { metafile } = await build({
  entryPoints,
  metafile: true,
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  minify: true,
  alias: { "@photostructure/sqlite": "./scripts/sqlite-addon.mjs" },
  logLevel: "warning",
  // Bundled CommonJS packages still call `require` for Node's own modules.
  banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
});
for (const [to, from] of Object.entries(copies)) cpSync(from, `dist/${to}`, { recursive: true });
writeFileSync("dist/THIRD-PARTY-LICENSES.txt", licenceNotices(metafile, Object.values(copies)));
writeDeclarations("dist/types");
