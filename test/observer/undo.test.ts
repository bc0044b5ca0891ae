import { chmodSync, mkdirSync, renameSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { differences, fullRead, Observed, observed } from "./observed.ts";

const setUp = "echo one > a; echo two > b; mkdir d; echo three > d/c";

test.each([
  ["an edit", "echo x | tee a b", "echo y > b", "b: changed since"],
  ["a delete", "echo x | tee a b", "rm b", "b: deleted since"],
  ["a new file", "rm a b", "echo y > b", "b: created since"],
  ["a folder with a file", "rm a b", "mkdir b; echo y > b/y", "b: b/y is in the way"],
  ["a file where a folder was", "rm -r a d", "echo y > d", "d/c: d is in the way"],
  ["a link where a folder was", "rm -r a d", "mkdir ../far; ln -s ../far d", "d/c: d is in the way"],
  ["a link to the same bytes", "echo x | tee a d/c", "mv d ../far; ln -s ../far d", "d/c: deleted since"],
])("%s since the turn refuses the whole undo", async (_, turn, later, conflict) => {
  const tree = observed({ setUp });
  await tree.turn(turn);
  tree.sh(later);
  const state = fullRead(tree.top);
  expect((await tree.undo()).map(({ path, reason }) => `${path}: ${reason}`)).toEqual([conflict]);
  expect(fullRead(tree.top)).toEqual(state);
});

test("undo restores full modes, and removes only the folders that the turn made", async () => {
  const tree = observed({ setUp: `${setUp}; chmod 640 a; chmod 750 d; mkdir empty` });
  await tree.turn("rm -r a d; echo x > b; mkdir -p new/deep shared; touch new/deep/x empty/x shared/x");
  tree.sh("chmod 600 b; touch shared/later");
  await tree.undo();
  const mode = (path) => (statSync(join(tree.root, path)).mode & 0o777).toString(8);
  expect(["a", "d", "b"].map(mode)).toEqual(["640", "750", "600"]);
  expect(tree.sh("find * | sort").trim().split("\n")).toEqual([
    "a",
    "b",
    "d",
    "d/c",
    "empty",
    "shared",
    "shared/later",
  ]);
});

const path = fc
  .array(fc.constantFrom("a", "b", "é"), { minLength: 1, maxLength: 3 })
  .map((parts) => parts.join("/"));
const kind = fc.constantFrom(
  "write",
  "write",
  "write",
  "replace",
  "remove",
  "move",
  "link",
  "chmod",
  "mkdir",
);
const edits = fc.array(fc.record({ kind, path, other: path, bytes: fc.uint8Array({ maxLength: 3 }) }), {
  minLength: 1,
  maxLength: 4,
});
const step = fc.oneof(
  { weight: 3, arbitrary: fc.record({ turn: edits }) },
  { weight: 1, arbitrary: fc.record({ byHand: edits }) },
  { weight: 3, arbitrary: fc.record({ undo: fc.nat(2) }) },
);

function apply(root, list) {
  for (const { kind, path, other, bytes } of list) {
    const target = join(root, path);
    try {
      if (kind === "remove" || kind === "replace" || kind === "link")
        rmSync(target, { recursive: true, force: true });
      if (kind !== "remove") mkdirSync(kind === "mkdir" ? target : dirname(target), { recursive: true });
      if (kind === "write" || kind === "replace") writeFileSync(target, bytes);
      if (kind === "move") renameSync(join(root, other), target);
      if (kind === "link") symlinkSync(other, target);
      if (kind === "chmod") chmodSync(target, 0o750);
    } catch {
      // Many random edits are impossible, such as a write below a file.
    }
  }
}

/** Whether the files of `state` can all exist at once. */
const isTree = (state) =>
  [...state.keys()].every((path) => ![...state.keys()].some((other) => other.startsWith(`${path}/`)));

const RUNS = Number(process.env.UNDO_RUNS ?? 200);

test("random turns, later edits and undos never lose a byte", { timeout: RUNS * 1000 }, async () => {
  const outcomes = { undone: 0, refused: 0 };
  const property = fc.asyncProperty(
    edits,
    fc.array(step, { minLength: 4, maxLength: 8 }),
    async (start, steps) => {
      const tree = new Observed({ now: Date.now });
      const turns = [];
      try {
        apply(tree.root, start);
        for (const step of steps) {
          const before = fullRead(tree.root);
          if (step.byHand) apply(tree.root, step.byHand);
          else if (step.turn) {
            const { files } = await tree.turn(() => apply(tree.root, step.turn));
            const changes = differences(before, fullRead(tree.root));
            expect(files.map(({ before, after }) => [before, after])).toEqual(
              changes.map(({ before, after }) => [before, after]),
            );
            if (changes.length > 0) turns.unshift({ number: tree.turns, changes });
          } else if (turns[step.undo]) {
            const { number, changes } = turns[step.undo];
            const wanted = new Map(before);
            for (const { path, before } of changes) before ? wanted.set(path, before) : wanted.delete(path);
            const moved = (change) =>
              differences(new Map([["", change.after]]), new Map([["", before.get(change.path)]])).length > 0;
            const possible = !changes.some(moved) && isTree(wanted);

            expect((await tree.undo(number)).length === 0).toBe(possible);
            expect(differences(fullRead(tree.root), possible ? wanted : before)).toEqual([]);
            if (possible) turns.unshift({ number: tree.turns, changes: differences(before, wanted) });
            outcomes[possible ? "undone" : "refused"]++;
          }
        }
      } finally {
        tree.close();
      }
    },
  );
  await fc.assert(property, { seed: 6, numRuns: RUNS });
  expect(outcomes.undone).toBeGreaterThan(RUNS / 4);
  expect(outcomes.refused).toBeGreaterThan(RUNS / 40);
  if (process.env.UNDO_RUNS) console.log(outcomes);
});
