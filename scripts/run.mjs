// Runs a TypeScript script from this folder, which Node 20 cannot do by itself.
import { build } from "esbuild";

const [name] = process.argv.splice(2, 1);
// As deep in the project as test/support, whose paths are relative to its own place.
const outfile = `.cache/scripts/${name}.mjs`;
await build({
  entryPoints: [`scripts/${name}.ts`],
  outfile,
  bundle: true,
  packages: "external",
  format: "esm",
  platform: "node",
});
await import(`../${outfile}`);
