import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PROJECT } from "../support/paths.ts";

const built = (...path: string[]) => join(PROJECT, "dist", ...path);

test("the library's types mention no bundled package", () => {
  const files = readdirSync(built("types"), { recursive: true }).filter((file) => file.endsWith(".d.ts"));
  const packages = files.flatMap((file) =>
    [
      ...readFileSync(built("types", file), "utf8").matchAll(/(?:from |import[ (])"(?!\.|node:)([^"]+)"/g),
    ].map(([, name]) => `${file} imports ${name}`),
  );
  expect(files).toContain("index.d.ts");
  expect(packages).toEqual([]);
});

test("the licences of bundled code and of copied files are shipped", () => {
  const notices = readFileSync(built("THIRD-PARTY-LICENSES.txt"), "utf8");
  expect(notices).toMatch(/^zod [\d.]+ \(MIT\)\n\nMIT License/m);
  expect(notices).toMatch(/^@photostructure\/sqlite /m);
  expect(notices).not.toMatch(/^vitest /m);
});
