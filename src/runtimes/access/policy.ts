import { existsSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import type { Access, Approver } from "../../core/events.ts";
import type { ConnectOptions, RuntimeHost } from "../contract.ts";

const MAX_LINKS = 40;

/** What one session may do, for a runtime that cannot hold itself to an access level. Paths are real. */
export interface Policy {
  access: Access;
  cwd: string;
  /** `cwd`, then each folder above it as far as the root of its checkout. */
  folders: string[];
  writable: string[];
  hidden: string[];
  approve: Approver | null;
  /** The environment for commands. It holds no provider's key. */
  env: RuntimeHost["env"];
}

/** Files in a checkout that git, a shell, an editor or an agent later runs, outside any sandbox. */
const RUN_LATER = [
  ".bash_profile",
  ".bashrc",
  ".claude",
  ".codex",
  ".git",
  ".gitconfig",
  ".idea",
  ".mcp.json",
  ".pi",
  ".profile",
  ".ripgreprc",
  ".vscode",
  ".zprofile",
  ".zshrc",
];

export const protectedPaths = ({ folders }: Policy): string[] =>
  folders.flatMap((folder) => RUN_LATER.map((name) => join(folder, name)));

const PROVIDER_KEY = /_API_KEY$|^(?:ANTHROPIC|CLAUDE|CODEX|OPENAI)_\w*TOKEN$|^AWS_BEARER_TOKEN_BEDROCK$/;

export function accessPolicy(
  { env, settings }: Pick<RuntimeHost, "env" | "settings">,
  { access, cwd, hidden, approve }: Pick<ConnectOptions, "access" | "cwd" | "hidden" | "approve">,
): Policy {
  const keys = Object.values(settings.providers).map((provider) => provider.apiKeyEnv);
  const isKey = (name: string) => PROVIDER_KEY.test(name) || keys.includes(name);
  const folders = foldersOf(realPath(cwd), realPath(resolve(env.HOME || homedir())));
  return {
    access,
    folders,
    approve,
    cwd: realPath(cwd),
    writable: access === "read-only" ? [] : [realPath(cwd), realPath(resolve(env.TMPDIR || "/tmp"))],
    hidden: access === "full" ? [] : hidden.map((path) => realPath(path)),
    env: Object.fromEntries(Object.entries(env).filter(([name]) => !isKey(name))),
  };
}

/** A home that is a repository of dotfiles is no checkout for the folders in it. */
function foldersOf(cwd: string, home: string): string[] {
  const folders = [cwd];
  for (let folder = cwd; !existsSync(join(folder, ".git")); folders.push(folder)) {
    folder = dirname(folder);
    if (folder === home || folder === "/") return [cwd];
  }
  return folders;
}

/** Where a write to the absolute `path` would land. It need not exist, and a dangling link is followed. */
export function realPath(path: string, linksLeft = MAX_LINKS): string {
  try {
    return realpathSync.native(path);
  } catch {
    const folder = realPath(dirname(path), linksLeft);
    const entry = join(folder, basename(path));
    const target = linkTarget(entry);
    if (target === null) return entry;
    if (linksLeft === 0) throw new RangeError(`${path} is a loop of links.`);
    return realPath(resolve(folder, target), linksLeft - 1);
  }
}

function linkTarget(path: string): string | null {
  try {
    return readlinkSync(path);
  } catch {
    return null;
  }
}

export const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
