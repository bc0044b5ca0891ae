import { readFileSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadBundle } from "../../src/observer/bundle.ts";
import { loadShelf } from "../../src/observer/shelf.ts";
import { observed, sha256 } from "../observer/observed.ts";
import { filesUnder } from "../support/record.ts";
import { runs } from "./hostile.ts";

const place = fc.noBias(fc.nat());
const damage = fc.oneof(
  fc.tuple(place, fc.integer({ min: 1, max: 255 })).map(([at, bits]) => (bytes: Buffer) => {
    const copy = Buffer.from(bytes);
    copy[at % copy.length] ^= bits;
    return copy;
  }),
  place.map((at) => (bytes: Buffer) => bytes.subarray(0, at % bytes.length)),
);

test("a damaged snapshot, index or pack reads as missing, and never as something else", async () => {
  const tree = observed({ setUp: "mkdir d; echo one > a; seq 500 > d/b" });
  await tree.turn("echo two > a; rm d/b; echo new > c");
  const { storage, session } = tree.site;
  const [shelf, folder] = [storage.lastOf(session), storage.bundleOf(session, 1)];
  const [snapshot, changes] = [loadShelf(shelf).snapshot, loadBundle(folder).changes];

  const property = fc.property(
    fc.constantFrom(...filesUnder(shelf), ...filesUnder(folder)),
    damage,
    (path, harm) => {
      const whole = readFileSync(path);
      writeFileSync(path, harm(whole));
      const bundle = loadBundle(folder);
      expect(loadShelf(shelf)?.snapshot ?? snapshot).toEqual(snapshot);
      expect(bundle?.changes ?? changes).toEqual(changes);
      for (const file of bundle?.changes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat()) ??
        []) {
        const bytes = bundle.contents(file);
        if (bytes) expect(sha256(bytes)).toBe(file.sha256);
      }
      writeFileSync(path, whole);
    },
  );
  fc.assert(property, runs(300));
});
