// Adds up vitest's reports. Everything that a test may skip for is installed here, so a skip is a failure.
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";

const [folder, ...failedSteps] = process.argv.slice(2);

const tests = readdirSync(folder).flatMap((report) =>
  JSON.parse(readFileSync(join(folder, report), "utf8")).testResults.flatMap(({ name, assertionResults }) =>
    assertionResults.map((test) => ({ ...test, file: relative(".", name) })),
  ),
);
const faults = tests.filter(({ status }) => status !== "passed");

console.log();
for (const { status, file, fullName } of faults) console.log(`${status}: ${file} > ${fullName}`);
for (const step of failedSteps) console.log(`failed step: ${step}`);

const failed = faults.length || failedSteps.length;
console.log(`${tests.length - faults.length} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
