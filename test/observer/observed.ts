import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { redact } from "../../src/core/secrets.ts";
import { loadBundle, reversed } from "../../src/observer/bundle.ts";
import { Observer } from "../../src/observer/observer.ts";
import { OpenTurn } from "../../src/observer/open-turn.ts";
import { patchOf } from "../../src/observer/patch.ts";
import { siteOf } from "../../src/observer/site.ts";
import { carryOut, journal } from "../../src/observer/undo.ts";
import { conflictsOf } from "../../src/observer/undo-check.ts";

export const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");

/** The naive observer: every entry below `root`, read in full, by the bytes of its path. */
export function fullRead(root: string, folder = "", found = new Map()) {
  const at = (path) => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, "latin1")]);
  for (const name of readdirSync(at(folder), "latin1").filter((name) => name !== ".git")) {
    const path = folder + name;
    const stats = lstatSync(at(path));
    if (stats.isDirectory()) fullRead(root, `${path}/`, found);
    else if (stats.isSymbolicLink() || stats.isFile()) {
      const bytes = stats.isFile() ? readFileSync(at(path)) : readlinkSync(at(path), "buffer");
      const type = !stats.isFile() ? "link" : stats.mode & 0o100 ? "executable" : "file";
      found.set(path, { sha256: sha256(bytes), size: bytes.length, type, mode: stats.mode });
    }
  }
  return found;
}

/** The paths that differ between two full reads, in byte order, with both sides as a receipt has them. */
export function differences(before, after) {
  const side = (file) => (file ? { sha256: file.sha256, size: file.size, type: file.type } : null);
  return [...new Set([...before.keys(), ...after.keys()])]
    .sort()
    .map((path) => ({ path, before: side(before.get(path)), after: side(after.get(path)) }))
    .filter((entry) => JSON.stringify(entry.before) !== JSON.stringify(entry.after));
}

/** A directory under an observer, with no store or runtime. */
export class Observed {
  readonly top = realpathSync(mkdtempSync(join(tmpdir(), "muster-observer-")));
  readonly home = join(this.top, "home");
  readonly work = join(this.top, "work");
  readonly live = [];
  readonly site;
  readonly observer: Observer;
  turns = 0;

  /** The clock runs ahead by default, so that stamps are trusted at once and the cache is put to the test. */
  constructor({ setUp = "", settings = {}, subfolder = "", now = () => Date.now() + 60_000 } = {}) {
    mkdirSync(this.work);
    if (setUp) this.sh(setUp);
    const directory = join(this.work, subfolder);
    this.site = siteOf({ home: this.home, session: "one", directory, settings, now });
    this.observer = new Observer(this.site);
  }

  get root() {
    return this.site.tree.root;
  }

  /** Runs a script in the work folder. `commit` commits everything, making a repository if need be. */
  sh(script: string) {
    const prelude = `
      git() { command git -c user.name=T -c user.email=t@example.com -c init.defaultBranch=main -c protocol.file.allow=always -c maintenance.auto=false "$@"; }
      commit() { [ -e .git ] || git init -q --template=; git add -A; git commit -qm step --allow-empty; }`;
    const env = { PATH: process.env.PATH, HOME: this.top, GIT_CONFIG_NOSYSTEM: "1" };
    return execFileSync("bash", ["-ec", `${prelude}\n${script}`], {
      cwd: this.work,
      env,
      stdio: "pipe",
    }).toString();
  }

  write(path: string, content: string | Uint8Array) {
    writeFileSync(join(this.work, path), content);
  }

  open() {
    this.live.length = 0;
    return this.observer.open(++this.turns, (change) => this.live.push(change));
  }

  async turn(act: string | (() => unknown)) {
    const observation = await this.open();
    await (typeof act === "string" ? this.sh(act) : act());
    const changes = await observation.close();
    this.observer.settle();
    return { ...changes, drift: observation.drift };
  }

  bundle(turn = this.turns) {
    return loadBundle(this.site.storage.bundleOf("one", turn));
  }

  patch(turn = this.turns) {
    return patchOf(this.bundle(turn), { folder: "", algorithm: "sha1" }, redact);
  }

  /** Undoes a turn unless it has conflicts, which it returns. */
  async undo(undoes = this.turns) {
    const bundle = this.bundle(undoes);
    const undoing = { ...bundle, ...reversed(bundle) };
    const conflicts = await conflictsOf(this.root, undoing);
    if (conflicts.length > 0) return conflicts;
    const facts = { turn: ++this.turns, root: this.root, head: null, undoes };
    const turn = await OpenTurn.start(this.site.storage, "one", facts);
    const { failure } = await carryOut(this.site, turn, journal(this.site, turn, undoing));
    turn.discard();
    if (failure) throw new Error(failure);
    return [];
  }

  close() {
    this.observer.close();
    rmSync(this.top, { recursive: true, force: true });
  }
}

export function observed(options?: ConstructorParameters<typeof Observed>[0]) {
  const made = new Observed(options);
  onTestFinished(() => made.close());
  return made;
}

export const listed = ({ files }) => files.map(({ change, path }) => `${change[0].toUpperCase()} ${path}`);
