import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fromText, parentsOf } from "../../src/observer/paths.ts";
import { NOTHING_TRACKED, Scope } from "../../src/observer/scope.ts";
import { observed } from "./observed.ts";

const FOLDERS = ["a", "[b]", "é c"];
const FILES = FOLDERS.flatMap((outer) =>
  FOLDERS.flatMap((inner) => [`${outer}/${inner}/x.log`, `${outer}/${inner}/a/y`, `${outer}/y`]),
);

const pattern = fc
  .tuple(
    fc.constantFrom("", "", "!", "#"),
    fc.constantFrom("", "", "/", "**/"),
    fc.array(fc.constantFrom("a", "\\[b]", "é c", "*", "*.log", "y", "?"), { minLength: 1, maxLength: 2 }),
    fc.constantFrom("", "", "/", "/**", " ", "\r"),
  )
  .map(([sign, start, parts, end]) => sign + start + parts.join("/") + end);
const ignoreFile = fc.array(pattern, { maxLength: 4 }).map((lines) => `\uFEFF${lines.join("\n")}\n`);

test("nested ignore files mean what they mean to git", () => {
  const tree = observed({ setUp: "git init -q" });
  for (const file of FILES) {
    mkdirSync(join(tree.root, dirname(file)), { recursive: true });
    tree.write(file, "");
  }
  const homes = ["", ...FOLDERS, "a/[b]"];
  const property = fc.property(
    fc.array(ignoreFile, { minLength: homes.length, maxLength: homes.length }),
    (texts) => {
      const scope = Scope.of(tree.root, { include: [], prune: [] }, NOTHING_TRACKED);
      for (const [index, home] of homes.entries()) {
        tree.write(join(home, ".gitignore"), texts[index]);
        scope.learn(tree.root, fromText(home), new Set([".gitignore"]));
      }
      const listed = tree.sh("git ls-files -z --others --exclude-per-directory=.gitignore").split("\0");
      const isObserved = (path) =>
        !parentsOf(path).some((folder) => scope.prunes(folder)) && !scope.ignores(path);
      expect(FILES.filter((file) => isObserved(fromText(file)))).toEqual(
        FILES.filter((file) => listed.includes(file)),
      );
    },
  );
  fc.assert(property, { seed: 6, numRuns: 100 });
});
