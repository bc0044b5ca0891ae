import { join, relative, sep } from "node:path";
import type { ScopePolicy } from "../core/changes.ts";
import { messageOf } from "../core/errors.ts";
import { type Repository, repositoryAround, repositoryAt } from "../core/repository.ts";
import { textAt } from "./disk.ts";
import { indexStamp, trackedDespiteRules } from "./git.ts";
import { patternsOf, type Rules, rulesOf } from "./ignore-rules.ts";
import { sha256 } from "./pack.ts";
import { type BytePath, childOf, onDisk, parentOf, parentsOf, toText } from "./paths.ts";

/** Everything that decides what a scan covers. It is gathered when a turn opens, and holds until it closes. */
export interface ScopeFacts {
  policy: ScopePolicy;
  /** Where the root lies in its repository, with a closing slash, and the patterns that reach it from above. */
  outer: { prefix: string; patterns: string[] };
  /** The text of each `.gitignore`, by folder. */
  ignoreFiles: Map<BytePath, string>;
  /** Nested repositories, which outer rules do not reach into. */
  repositories: Set<BytePath>;
  /** Ignored files that git tracks, with their folders. `key` stands for all that the answer rested on. */
  tracked: { key: string; paths: Set<BytePath> };
}

export const NOTHING_TRACKED: ScopeFacts["tracked"] = { key: "", paths: new Set() };

/** Like git, this does not follow a link. An unreadable file has no rules, so more is observed, never less. */
function ignoreFileAt(path: string | Buffer): string | null {
  try {
    return textAt(path);
  } catch {
    return null;
  }
}

function outerRules(root: string): ScopeFacts["outer"] {
  const top = repositoryAround(root)?.top ?? root;
  const inner = relative(top, root).replaceAll(sep, "/");
  const patterns = (inner ? ["", ...parentsOf(inner)] : []).flatMap((folder) =>
    patternsOf(ignoreFileAt(join(top, folder, ".gitignore")) ?? "", folder),
  );
  // Someone who works inside an ignored directory means to have it observed.
  return inner && !rulesOf(patterns).ignores(`${inner}/`)
    ? { prefix: `${inner}/`, patterns }
    : { prefix: "", patterns: [] };
}

/** Which directories a scan leaves out, and which files a receipt does. */
export class Scope {
  private readonly rules = new Map<BytePath, Rules>();
  private readonly include: Rules;
  private readonly prune: Rules;

  constructor(readonly facts: ScopeFacts) {
    this.include = rulesOf(facts.policy.include);
    this.prune = rulesOf(facts.policy.prune);
  }

  /** A scope that has yet to `learn` the tree's own rules. */
  static of(root: string, policy: ScopePolicy, tracked: ScopeFacts["tracked"]): Scope {
    return new Scope({
      policy,
      outer: outerRules(root),
      ignoreFiles: new Map(),
      repositories: new Set(),
      tracked,
    });
  }

  /** Takes in a folder's rules, before anything in it is judged. */
  learn(root: string, folder: BytePath, names: { has(name: BytePath): boolean }): void {
    const text = names.has(".gitignore") ? ignoreFileAt(onDisk(root, childOf(folder, ".gitignore"))) : null;
    if (text) this.facts.ignoreFiles.set(folder, text);
    if (folder && names.has(".git")) this.facts.repositories.add(folder);
  }

  /** Whether `folder` itself brings the same rules in both scopes. */
  agreesWith({ facts }: Scope, folder: BytePath): boolean {
    const general = ({ policy, outer }: ScopeFacts) => JSON.stringify([policy, outer]);
    return (
      this.facts.ignoreFiles.get(folder) === facts.ignoreFiles.get(folder) &&
      this.facts.repositories.has(folder) === facts.repositories.has(folder) &&
      (folder !== "" ||
        (this.facts.tracked.paths === facts.tracked.paths && general(this.facts) === general(facts)))
    );
  }

  prunes(folder: BytePath): boolean {
    return this.prune.ignores(`${toText(folder)}/`) || this.covers(folder, "/");
  }

  ignores(file: BytePath): boolean {
    return this.covers(file, "");
  }

  /** Asks git what it tracks despite the rules, unless neither they nor an index changed. Says what went wrong. */
  async askGit(root: string, scratch: string): Promise<string[]> {
    const { outer, ignoreFiles, repositories, tracked } = this.facts;
    const asked: { folder: BytePath; repository: Repository; stamp: string }[] = [];
    for (const folder of ignoreFiles.size > 0 || outer.patterns.length > 0 ? ["", ...repositories] : []) {
      const repository = folder ? repositoryAt(join(root, toText(folder))) : repositoryAround(root);
      const stamp = repository && indexStamp(repository);
      if (stamp) asked.push({ folder, repository, stamp });
    }
    const key = sha256(JSON.stringify([outer, [...ignoreFiles], asked]));
    if (key === tracked.key) return [];

    const paths = new Set<BytePath>();
    const problems: string[] = [];
    for (const { folder, repository } of asked) {
      try {
        for (const file of await trackedDespiteRules(repository, join(root, toText(folder)), scratch)) {
          const path = childOf(folder, file);
          for (const kept of [...parentsOf(path), path]) paths.add(kept);
        }
      } catch (error) {
        problems.push(
          `git could not list the tracked files of ${repository.top}: ${messageOf(error).trim()}`,
        );
      }
    }
    const same = paths.size === tracked.paths.size && [...paths].every((path) => tracked.paths.has(path));
    this.facts.tracked = { key: problems.length > 0 ? "" : key, paths: same ? tracked.paths : paths };
    return problems;
  }

  private covers(path: BytePath, suffix: string): boolean {
    if (this.facts.tracked.paths.has(path)) return false;
    const text = toText(path) + suffix;
    return (
      this.rulesIn(parentOf(path)).ignores(this.facts.outer.prefix + text) && !this.include.ignores(text)
    );
  }

  private rulesIn(folder: BytePath): Rules {
    let rules = this.rules.get(folder);
    if (rules) return rules;
    const { outer, ignoreFiles, repositories } = this.facts;
    if (!folder) rules = rulesOf(outer.patterns);
    else rules = repositories.has(folder) ? rulesOf([]) : this.rulesIn(parentOf(folder));
    const text = ignoreFiles.get(folder);
    if (text) rules = rulesOf(patternsOf(text, (outer.prefix + toText(folder)).replace(/\/$/, "")), rules);
    this.rules.set(folder, rules);
    return rules;
  }
}
