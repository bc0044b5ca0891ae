import { type BytePath, nameOf, parentsOf } from "./paths.ts";
import type { Scope } from "./scope.ts";
import { isBlindTo, type Snapshot } from "./snapshot.ts";
import { isSkipped, type Tree } from "./walk.ts";

/** A snapshot, and the scope that it was taken in. */
export interface View {
  snapshot: Snapshot;
  scope: Scope;
}

/** Whether a walk that has reached the parent of `folder` would enter it. */
export const isWalked = (tree: Tree, { snapshot, scope }: View, folder: BytePath): boolean =>
  snapshot.folders.has(folder) ||
  (!isSkipped(nameOf(folder)) && folder !== tree.home && !scope.prunes(folder));

/** Whether a walk would come to `path`, if it existed. */
export const isInView = (tree: Tree, view: View, path: BytePath): boolean =>
  !/\0|(?:^|\/)\.{0,2}(?:\/|$)/.test(path) &&
  !isSkipped(nameOf(path)) &&
  !isBlindTo(view.snapshot, path) &&
  parentsOf(path).every((parent) => isWalked(tree, view, parent));
