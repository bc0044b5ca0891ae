/**
 * A program that prints the shell line for a sandbox. The library keeps process-wide state, and plants
 * placeholder files in the current directory. Run apart, and from `/`, it serves any number of sessions
 * at once and puts nothing in a workspace.
 */
import { fileURLToPath } from "node:url";
import { wrapCommandWithSandboxLinux } from "@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js";
import { wrapCommandWithSandboxMacOS } from "@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js";
import type { Confinement } from "./sandbox.ts";

const { command, hidden, limits }: Confinement = JSON.parse(process.argv[2] ?? "");

const rules = {
  command,
  needsNetworkRestriction: limits !== null,
  allowAllUnixSockets: limits === null,
  readConfig: { denyOnly: hidden },
  writeConfig: limits ? { allowOnly: limits.writable, denyWithinAllow: limits.frozen } : undefined,
};

process.stdout.write(
  process.platform === "darwin"
    ? wrapCommandWithSandboxMacOS(rules)
    : await wrapCommandWithSandboxLinux({
        ...rules,
        // There is nothing to search for under `/`.
        ripgrepConfig: { command: "true" },
        seccompConfig: {
          applyPath: fileURLToPath(new URL(`vendor/seccomp/${process.arch}/apply-seccomp`, import.meta.url)),
        },
      }),
);
