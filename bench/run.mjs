import { readdirSync } from "node:fs";
import { parseArgs } from "node:util";
import { build } from "esbuild";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: "string", default: "15" },
    scale: { type: "string", default: "1" },
    seed: { type: "string", default: "1" },
  },
});

function refuse(message) {
  console.error(message);
  process.exit(2);
}

const options = Object.fromEntries(Object.entries(values).map(([name, text]) => [name, Number(text)]));
for (const [name, value] of Object.entries(options))
  if (!(value > 0)) refuse(`--${name} takes a number above 0.`);

const groups = readdirSync("bench/rows").map((file) => file.replace(/\.ts$/, ""));
for (const name of positionals)
  if (!groups.includes(name)) refuse(`There is no benchmark "${name}". Choose from: ${groups.join(", ")}.`);

for (const name of positionals.length > 0 ? positionals : groups) {
  // As deep in the project as test/support, whose paths are relative to its own place.
  const outfile = `.cache/bench/${name}.mjs`;
  await build({
    stdin: {
      contents: `import rows from "./rows/${name}.ts"; import { Bench } from "./bench.ts";
        export default (options) => new Bench(options).run(rows);`,
      resolveDir: import.meta.dirname,
    },
    outfile,
    bundle: true,
    packages: "external",
    format: "esm",
    platform: "node",
  });
  console.log(`\n${name}`);
  const { default: run } = await import(`../${outfile}`);
  if (!(await run(options))) process.exitCode = 1;
}
