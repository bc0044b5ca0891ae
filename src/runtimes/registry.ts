import { MusterError } from "../core/errors.ts";
import { isWithin } from "../core/paths.ts";
import { isOnPath } from "./checks.ts";
import { claudeRuntime } from "./claude/index.ts";
import { codexRuntime } from "./codex/index.ts";
import type { Runtime, RuntimeHost } from "./contract.ts";
import { nativeRuntime } from "./native/index.ts";
import { piRuntime } from "./pi/index.ts";

const BUILT_IN: ((host: RuntimeHost) => Runtime)[] = [codexRuntime, claudeRuntime, piRuntime, nativeRuntime];

/** The agent programs, in the order in which one becomes the default. */
const PROGRAMS = ["codex", "claude", "pi"] as const;

/** The built-in runtimes and the caller's own, which replace any of the same name. */
export class Runtimes {
  readonly all: Runtime[];

  constructor(
    private readonly host: RuntimeHost,
    custom: Runtime[] = [],
  ) {
    const runtimes = [...BUILT_IN.map((make) => make(host)), ...custom];
    this.all = [...new Map(runtimes.map((runtime) => [runtime.name, runtime])).values()];
  }

  find(name: string): Runtime | undefined {
    return this.all.find((runtime) => runtime.name === name);
  }

  /** `source` says where the name came from, if the caller did not give it. */
  get(name: string, source = ""): Runtime {
    const runtime = this.find(name);
    if (runtime) return runtime;
    const names = this.all.map((runtime) => runtime.name).join(", ");
    throw new MusterError("invalid", `There is no runtime "${name}"${source}.`, `Choose from: ${names}.`);
  }

  /** The runtime for a new session: the configured one, or else the first that is installed. */
  defaultName(model?: string): string {
    const { settings } = this.host;
    if (settings.runtime) return this.get(settings.runtime, ", which config.toml names").name;
    const hasModel = (model ?? settings.runtimes.native?.model) !== undefined;
    return this.installed()[0] ?? (hasModel ? "native" : PROGRAMS[0]);
  }

  /** The runtime to suggest in place of one that cannot go on. */
  alternativeTo(name: string): string {
    return [...this.installed(), "native"].find((other) => other !== name) ?? PROGRAMS[0];
  }

  /** Everywhere that conversations are kept, other sessions' among them, and `secrets`. */
  hiddenPaths(secrets: string[]): string[] {
    const locations = this.all.flatMap((runtime) => runtime.transcripts?.locations ?? []);
    const paths = [...new Set([this.host.home, ...locations, ...secrets])];
    // A sandbox cannot mount over a path inside one that it has already hidden.
    return paths.filter((path) => !paths.some((outer) => outer !== path && isWithin(path, outer)));
  }

  private installed(): string[] {
    const { settings, env } = this.host;
    return PROGRAMS.filter((name) => settings.runtimes[name]?.command !== undefined || isOnPath(name, env));
  }
}
