import { type FSWatcher, type Stats, watch } from "node:fs";
import { sep } from "node:path";
import { codeOf } from "../core/errors.ts";
import { type BytePath, childOf, onDisk } from "./paths.ts";

/** macOS and Windows watch a whole tree natively. Elsewhere Node would spend a watch on every file. */
const RECURSIVE = process.platform === "darwin" || process.platform === "win32";

/** Hints at paths that may have changed. Hints can be lost or wrong, so nothing but promptness rests on them. */
export class Watcher {
  onHint: ((path: BytePath) => void) | undefined;
  /** The system would give no more watches, so only polling finds every change. */
  exhausted = false;
  private readonly watches = new Map<BytePath, { ctime: number; watcher: FSWatcher }>();

  constructor(private readonly root: string) {}

  /** A folder whose stamp has moved may be a new one under the same name and inode, so it is watched afresh. */
  add(folder: BytePath, { ctimeMs }: Stats): void {
    const old = this.watches.get(folder);
    if (this.exhausted || (RECURSIVE && (folder !== "" || old)) || old?.ctime === ctimeMs) return;
    try {
      const options = { persistent: false, recursive: RECURSIVE, encoding: "latin1" } as const;
      const watcher = watch(onDisk(this.root, folder), options, (_, name) =>
        this.onHint?.(name ? childOf(folder, name.replaceAll(sep, "/")) : folder),
      );
      watcher.on("error", () => this.watches.delete(folder));
      this.watches.set(folder, { ctime: ctimeMs, watcher });
      old?.watcher.close();
    } catch (error) {
      if (codeOf(error) !== "ENOSPC" && codeOf(error) !== "EMFILE") return;
      // Other programs need watches too.
      this.close();
      this.exhausted = true;
    }
  }

  forget(folder: BytePath): void {
    this.watches.get(folder)?.watcher.close();
    this.watches.delete(folder);
  }

  keepOnly(wanted: (folder: BytePath) => boolean): void {
    for (const folder of this.watches.keys()) if (!wanted(folder)) this.forget(folder);
  }

  close(): void {
    this.keepOnly(() => false);
  }
}
