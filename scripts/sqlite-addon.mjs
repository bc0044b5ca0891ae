// Stands in for @photostructure/sqlite in the bundle, and finds its prebuilt binary in dist/vendor.
import { fileURLToPath } from "node:url";
import loadPrebuilt from "node-gyp-build";

export const { DatabaseSync } = loadPrebuilt(fileURLToPath(new URL("vendor/sqlite", import.meta.url)));
