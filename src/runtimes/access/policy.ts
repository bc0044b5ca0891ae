import { join, resolve } from "node:path";
import type { Access, Approver } from "../../core/events.ts";
import { userHome } from "../../core/home.ts";
import { isWithin, realPath, upFrom } from "../../core/paths.ts";
import { repositoryAround } from "../../core/repository.ts";
import type { ConnectOptions, RuntimeHost } from "../contract.ts";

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
  const folders = foldersOf(realPath(cwd), realPath(resolve(userHome(env))));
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
  const top = repositoryAround(cwd)?.top ?? cwd;
  return top === home || top === "/" ? [cwd] : upFrom(cwd).filter((folder) => isWithin(folder, top));
}
