import { hash } from "node:crypto";
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { writeDeclarations } from "./declarations.mjs";
import { entryPoints, launcher, pageFiles, program } from "./entry-points.mjs";
import { licenceNotices } from "./licences.mjs";
import { pgSockets } from "./pg-sockets.mjs";

// Files that cannot be bundled, by their place in dist/.
const copies = {
  "vendor/sqlite/prebuilds": "node_modules/@photostructure/sqlite/prebuilds",
  "vendor/seccomp/x64": "node_modules/@anthropic-ai/sandbox-runtime/vendor/seccomp/x64",
  "vendor/seccomp/arm64": "node_modules/@anthropic-ai/sandbox-runtime/vendor/seccomp/arm64",
};

const common = {
  bundle: true,
  metafile: true,
  minify: true,
  platform: "node",
  target: "node20.19",
  alias: { "@photostructure/sqlite": "./scripts/sqlite-addon.mjs" },
  plugins: [pgSockets],
  logLevel: "warning",
};

function buildLibrary() {
  return build({
    ...common,
    entryPoints,
    outdir: "dist",
    format: "esm",
    splitting: true,
    // Bundled CommonJS packages still call `require` for Node's own modules.
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  });
}

/** The command line is one function for the launcher to call. Its modules still load only when imported. */
async function buildProgram() {
  const result = await build({
    ...common,
    entryPoints: [program],
    write: false,
    format: "cjs",
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "moduleUrl" },
    banner: { js: '(function (require, moduleUrl) {"use strict";' },
    footer: { js: "})" },
  });
  // esbuild escapes all but regular expressions. Pure ASCII is read without decoding.
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const code = result.outputFiles[0].text.replace(/\P{ASCII}/gu, (text) =>
    text.split("").map(escaped).join(""),
  );
  await build({
    ...common,
    entryPoints: [launcher],
    outfile: "dist/muster.cjs",
    format: "cjs",
    define: { BUILD: JSON.stringify(hash("sha256", code).slice(0, 16)) },
  });
  writeFileSync("dist/program.cjs", code);
  return result;
}

function buildPage() {
  const forBrowser = { platform: "browser", target: "es2024", format: "esm", loader: { ".svg": "copy" } };
  return build({ ...common, ...forBrowser, entryPoints: pageFiles, outdir: "dist/web" });
}

rmSync("dist", { recursive: true, force: true });
const builds = await Promise.all([buildLibrary(), buildProgram(), buildPage()]);
for (const [to, from] of Object.entries(copies)) cpSync(from, `dist/${to}`, { recursive: true });
writeFileSync("dist/THIRD-PARTY-LICENSES.txt", licenceNotices(builds, Object.values(copies)));
writeDeclarations("dist/types");
