import { execFile } from "node:child_process";
import { copyFileSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { type Repository, repositoryAround } from "../core/repository.ts";
import { makeFolder, namesIn, remove, statsAt, textAt, unlessMissing } from "./disk.ts";
import type { BytePath } from "./paths.ts";

/** The commit checked out around `folder`, where plain files tell it. */
export function headOf(folder: string): string | null {
  const repository = repositoryAround(folder);
  if (!repository) return null;
  const head = textAt(join(repository.gitDir, "HEAD"))?.trim() ?? "";
  const ref = /^ref: (refs\/.+)/.exec(head)?.[1];
  const packed = () =>
    textAt(join(repository.commonDir, "packed-refs"))
      ?.split("\n")
      .find((line) => line.endsWith(` ${ref}`));
  const line = ref ? (textAt(join(repository.commonDir, ref)) ?? packed()) : head;
  return /^[0-9a-f]{40,64}\b/.exec(line ?? "")?.[0] ?? null;
}

/** Differs whenever the index may have. `null` when there is no index. */
export function indexStamp({ gitDir }: Repository): string | null {
  const stats = statsAt(join(gitDir, "index"));
  return stats && `${stats.ino}:${stats.size}:${stats.ctimeMs}`;
}

/**
 * The files below `cwd` that are tracked although a rule ignores them. Git sees only a private copy of the
 * index and no one's config: in place, it would run the `core.fsmonitor` program and touch a split index.
 */
export async function trackedDespiteRules(
  repository: Repository,
  cwd: string,
  scratch: string,
): Promise<BytePath[]> {
  const copy = mkdtempSync(join(scratch, "git-"));
  try {
    const format = /^\s*objectformat\s*=\s*(\w+)/im.exec(
      textAt(join(repository.commonDir, "config")) ?? "",
    )?.[1];
    const config = `[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = ${format ?? "sha1"}\n`;
    writeFileSync(join(copy, "config"), config);
    writeFileSync(join(copy, "HEAD"), "ref: refs/heads/none\n");
    makeFolder(join(copy, "refs"));
    for (const name of namesIn(repository.gitDir).filter((name) => /^(?:index$|sharedindex\.)/.test(name)))
      unlessMissing(() => copyFileSync(join(repository.gitDir, name), join(copy, name)));
    const env = {
      PATH: process.env.PATH,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_DIR: copy,
      GIT_WORK_TREE: repository.top,
      // A sparse index names trees, which git reads to list their files.
      GIT_OBJECT_DIRECTORY: join(repository.commonDir, "objects"),
    };
    const args = ["ls-files", "-z", "--cached", "--ignored", "--exclude-per-directory=.gitignore"];
    const options = {
      cwd,
      env,
      encoding: "latin1",
      maxBuffer: Number.POSITIVE_INFINITY,
      timeout: 30_000,
    } as const;
    const { stdout } = await promisify(execFile)("git", args, options);
    return stdout.split("\0").slice(0, -1);
  } finally {
    remove(copy);
  }
}
