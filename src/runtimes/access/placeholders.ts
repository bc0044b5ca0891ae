/** A Linux sandbox guards a path by mounting over it, so a missing path needs an empty stand-in on the disk. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, lstatSync, rmdirSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { type Policy, PROJECT_SETUP } from "./policy.ts";

/**
 * Holds the stand-ins until its input gives a line, or ends because Muster has died. They are folders, which
 * git passes over, and the sticky bit tells them from the user's. Removing one would lift another session's
 * guard too, so each holder shares a lock on the directory and the last one clears up.
 */
const HOLDER = `
exec 9<.
flock -s -w 2 9
mkdir -m 1755 "$@"
echo held
read -r done || sleep 1
flock -x -n 9
[ $? = 1 ] && exit
for name in ${PROJECT_SETUP.join(" ")}; do [ -k $name ] && ours="$ours $name"; done
rmdir $ours
`;

/** Makes a stand-in for each guarded name that the directory lacks, so that it can be frozen. The result lets them go. */
export async function holdPlaceholders({
  access,
  cwd,
}: Pick<Policy, "access" | "cwd">): Promise<() => Promise<void>> {
  if (process.platform !== "linux" || access !== "workspace-write") return async () => {};
  const holder = spawn("/bin/sh", ["-c", HOLDER, "sh", ...PROJECT_SETUP], {
    cwd,
    // It runs unconfined, so the system's own programs come first.
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    stdio: ["pipe", "pipe", "ignore"],
    detached: true,
  });
  holder.stdin.on("error", () => {});
  // Where it cannot start, neither can the command, which reports why.
  const exited = once(holder, "exit").catch(() => {});
  await Promise.race([once(holder.stdout, "data"), exited]);
  return async () => {
    holder.stdin.end("\n");
    await exited;
  };
}

/** For a runtime that makes its own. Call this before it starts, and the result to remove any that it left. */
export function placeholderSweeper(cwd: string): () => void {
  const missing = placesIn(cwd).filter((path) => !existsSync(path));
  return () => {
    for (const path of missing.splice(0)) removePlaceholder(path, { folders: true });
  };
}

/** Removes those that a Muster left when it was killed: made after `since`, and still empty. */
export function sweepPlaceholders(cwd: string, since: number): void {
  for (const path of placesIn(cwd).filter(existsSync))
    if (lstatSync(path).birthtimeMs >= since) removePlaceholder(path, { folders: true });
}

/** Where any of the sandboxes puts one, an inner path before its folder. */
const placesIn = (cwd: string): string[] =>
  [".agents", ".aws", ".claude/.cc-writes", ...PROJECT_SETUP].map((name) => join(cwd, name));

/** Removes an empty, read-only file and, if asked, an empty folder. */
export function removePlaceholder(path: string, { folders = false } = {}): void {
  try {
    const stats = lstatSync(path);
    if (stats.isFile() && stats.size === 0 && (stats.mode & 0o222) === 0) unlinkSync(path);
    else if (folders) rmdirSync(path);
  } catch {
    // It is not there, or has since been put to use.
  }
}
