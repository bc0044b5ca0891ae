import { join, resolve } from "node:path";
import type { Access, Approver } from "../../core/events.ts";
import { userHome } from "../../core/home.ts";
import { isWithin, realPath, upFrom } from "../../core/paths.ts";
import { repositoryAround } from "../../core/repository.ts";
import type { ConnectOptions, RuntimeHost } from "../contract.ts";

type Host = Pick<RuntimeHost, "env" | "settings">;

/** What one session may do, whichever sandbox holds it to that. Paths are real. */
export interface Policy {
  access: Access;
  cwd: string;
  /** `cwd`, then each folder above it as far as the root of its checkout. */
  folders: string[];
  writable: string[];
  hidden: string[];
  approve: Approver | null;
  /** The variables that hold keys, which commands do not get short of `full` access. */
  withheld: string[];
  /** The environment for commands. */
  env: RuntimeHost["env"];
}

/** What git, an agent or an editor looks for in any project, and runs outside any sandbox. */
export const PROJECT_SETUP = [".claude", ".codex", ".git", ".idea", ".mcp.json", ".pi", ".vscode"];
/** The like in a home folder. */
const HOME_SETUP = [
  ".bash_profile",
  ".bashrc",
  ".gitconfig",
  ".profile",
  ".ripgreprc",
  ".zprofile",
  ".zshrc",
];

export const protectedPaths = ({ folders }: Policy): string[] =>
  folders.flatMap((folder) => [...PROJECT_SETUP, ...HOME_SETUP].map((name) => join(folder, name)));

const PROVIDER_KEY = /_API_KEY$|^(?:ANTHROPIC|CLAUDE|CODEX|OPENAI)_\w*TOKEN$|^AWS_BEARER_TOKEN_BEDROCK$/;

/** The variables that hold a provider's key. The runtimes' settings take only plain names. */
export function keysIn({ env, settings }: Host): string[] {
  const named = Object.values(settings.providers).map((provider) => provider.apiKeyEnv);
  const isKey = (name: string) => PROVIDER_KEY.test(name) || named.includes(name);
  return Object.keys(env).filter((name) => /^[a-z_]\w*$/i.test(name) && isKey(name));
}

export function accessPolicy(
  host: Host,
  { access, cwd, hidden, approve }: Pick<ConnectOptions, "access" | "cwd" | "hidden" | "approve">,
): Policy {
  const { env } = host;
  const withheld = access === "full" ? [] : keysIn(host);
  const folders = foldersOf(realPath(cwd), realPath(resolve(userHome(env))));
  return {
    access,
    folders,
    approve,
    withheld,
    cwd: realPath(cwd),
    writable: access === "read-only" ? [] : [realPath(cwd), realPath(resolve(env.TMPDIR || "/tmp"))],
    hidden: access === "full" ? [] : hidden.map((path) => realPath(path)),
    env: Object.fromEntries(Object.entries(env).filter(([name]) => !withheld.includes(name))),
  };
}

/** A home that is a repository of dotfiles is no checkout for the folders in it. */
function foldersOf(cwd: string, home: string): string[] {
  const top = repositoryAround(cwd)?.top ?? cwd;
  return top === home || top === "/" ? [cwd] : upFrom(cwd).filter((folder) => isWithin(folder, top));
}
