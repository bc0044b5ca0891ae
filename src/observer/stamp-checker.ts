import { Worker } from "node:worker_threads";
import { builtFile } from "../core/built-file.ts";
import type { Folder } from "./snapshot.ts";
import type { Base } from "./snapshot-file.ts";

/** In a smaller tree, a thread costs more to start than it would save. */
const MIN_ENTRIES = 5000;
const BOOT_DELAY_MS = 100;

// One mark for each folder of the base, shared by both threads for the length of a walk.
export const OPEN = 0;
export const UNCHANGED = 1;
const TAKEN = 2;

export interface StampThreadData {
  root: string;
  /** The base's file, which is on the turn's shelf, and on the cache's once the turn has ended. */
  name: string;
  shelves: [turn: string, cache: string];
}

/** Whether every file in a folder was seen, during this walk, to have its stamp still. */
export type Vouch = (folder: Folder) => boolean;

/**
 * Nearly all of a walk is `lstat`. A second thread checks the base's folders from the last while the walk
 * goes from the first. The walk never waits for it, so a slow or failed thread costs nothing.
 */
export class StampChecker {
  private thread: { worker: Worker; indexes: Map<Folder, number> } | undefined;
  private base: string | undefined;
  private booting: NodeJS.Timeout | undefined;

  constructor(private readonly root: string) {}

  /** Readies the thread for later walks. It boots once the prompt is on its way, while the agent works. */
  prepare(base: Base, shelves: StampThreadData["shelves"]): void {
    if (this.base === base.name) return;
    this.close();
    this.base = base.name;
    this.booting = setTimeout(() => this.boot(base, shelves), BOOT_DELAY_MS).unref();
  }

  private boot({ name, folders }: Base, shelves: StampThreadData["shelves"]): void {
    const listed = [...folders.values()];
    if (listed.reduce((sum, { entries }) => sum + entries.size, 0) < MIN_ENTRIES) return;
    const workerData: StampThreadData = { root: this.root, name, shelves };
    try {
      const worker = new Worker(builtFile("stamp-thread.js"), { workerData, execArgv: [] });
      worker.on("error", () => {}).unref();
      this.thread = { worker, indexes: new Map(listed.map((folder, index) => [folder, index])) };
    } catch {
      // The host may forbid threads.
    }
  }

  /** Call as a walk begins. */
  start(): Vouch | undefined {
    if (!this.thread) return undefined;
    const { worker, indexes } = this.thread;
    const marks = new Uint8Array(new SharedArrayBuffer(indexes.size));
    worker.postMessage(marks);
    return (folder) => {
      const index = indexes.get(folder);
      return index !== undefined && Atomics.exchange(marks, index, TAKEN) === UNCHANGED;
    };
  }

  close(): void {
    clearTimeout(this.booting);
    this.base = undefined;
    void this.thread?.worker.terminate();
    this.thread = undefined;
  }
}
