import { lstatSync } from "node:fs";
import { parentPort, workerData } from "node:worker_threads";
import { type BytePath, childOf, onDisk } from "./paths.ts";
import { type Folder, hasStamp } from "./snapshot.ts";
import { loadBase } from "./snapshot-file.ts";
import { OPEN, type StampThreadData, UNCHANGED } from "./stamp-checker.ts";

const { root, name, shelves }: StampThreadData = workerData;
const base = loadBase(shelves[0], name) ?? loadBase(shelves[1], name);
const lastFirst = [...(base?.folders ?? [])]
  .map(([path, folder], index) => ({ path, folder, index }))
  .reverse();

function isUnchanged(path: BytePath, { entries }: Folder): boolean {
  try {
    for (const [name, file] of entries)
      if (file && !hasStamp(file, lstatSync(onDisk(root, childOf(path, name))))) return false;
    return true;
  } catch {
    return false;
  }
}

parentPort?.on("message", (marks: Uint8Array) => {
  for (const { path, folder, index } of lastFirst)
    if (Atomics.load(marks, index) === OPEN && isUnchanged(path, folder))
      Atomics.store(marks, index, UNCHANGED);
});
