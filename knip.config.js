import { entryPoints, launcher, pageFiles, program } from "./scripts/entry-points.mjs";

export default {
  entry: [
    program,
    launcher,
    ...Object.values(entryPoints),
    ...pageFiles.filter((file) => file.endsWith(".ts")),
    "scripts/*.{mjs,ts}",
    "bench/rows/*.ts",
    "bench/*.cjs",
    "test/observer/kill-at.mjs",
    "test/fuzz/garble.ts",
    ".ci/*.{mjs,ts}",
  ],
  project: ["{src,test,bench,scripts,.ci}/**/*.{ts,tsx,js,mjs}"],
  ignoreBinaries: ["unshare"],
  ignoreExportsUsedInFile: { interface: true, type: true },
};
