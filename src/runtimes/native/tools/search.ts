import { statSync } from "node:fs";
import { basename, dirname, relative, resolve } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import * as z from "zod/mini";
import { MusterError } from "../../../core/errors.ts";
import { isWithin } from "../../../core/paths.ts";
import { guardRead } from "../../access/guard.ts";
import { spawnTree } from "../../process-tree.ts";
import { allowedPath } from "./files.ts";
import { defineTool, described } from "./tool.ts";

const MAX_RESULTS = 200;
const MAX_LINE = 240;
const TIMEOUT_MS = 30_000;
/** Apple's git is built without Perl's expressions. */
const DIALECT = process.platform === "darwin" ? "--extended-regexp" : "--perl-regexp";
/** It works outside a repository too, and follows no links. The user's settings must not change its output. */
const GREP = ["grep", "--no-index", "--null", "--no-color", "--no-column", "--no-full-name"];
const EVERY_FILE = ["--files-without-match", "--extended-regexp", "-e", "a^"];

export const search = defineTool({
  name: "search",
  description: "Find lines that match a pattern or, without one, list files. Skips what git ignores.",
  input: z.object({
    pattern: described(z.optional(z.string()), "A regular expression"),
    path: described(z.optional(z.string()), "The folder or file to search. Default: the working directory"),
    glob: described(z.optional(z.string()), "Only files like this, such as *.ts"),
    ignore_case: z.optional(z.boolean()),
  }),
  async run({ pattern, path = ".", glob, ignore_case }, { policy, signal }) {
    const root = allowedPath(guardRead(policy, path));
    const isFolder = statSync(root).isDirectory();
    const cwd = isFolder ? root : dirname(root);
    const anyDepth = glob?.includes("/") ? glob : `**/${glob || "*"}`;
    const args = [
      ...GREP,
      ...(pattern ? ["-I", "--line-number", DIALECT, "-e", pattern] : EVERY_FILE),
      ...(ignore_case ? ["--ignore-case"] : []),
      ...(isFolder
        ? ["--exclude-standard", "--", `:(glob)${anyDepth}`]
        : ["--", `:(literal)${basename(root)}`]),
    ];
    const { leader, ended } = spawnTree({ command: "git", args, cwd, env: policy.env });
    const stop = () => leader.kill("SIGKILL");
    const timer = setTimeout(stop, TIMEOUT_MS);
    signal.addEventListener("abort", stop);
    const complaint = text(leader.stderr).catch(() => "");

    const found: string[] = [];
    readRecords(leader.stdout, pattern ? "\n" : "\0", (record) => {
      const [name = "", line, match = ""] = record.split("\0");
      const file = resolve(cwd, name);
      if (found.length > MAX_RESULTS || !guardRead(policy, file).allowed) return;
      const shown = isWithin(file, policy.cwd) ? relative(policy.cwd, file) : file;
      if (found.push(line ? `${shown}:${line}:${match.slice(0, MAX_LINE).trimEnd()}` : shown) > MAX_RESULTS)
        stop();
    });
    const exit = await ended;
    clearTimeout(timer);
    signal.removeEventListener("abort", stop);

    if (exit.error) throw new MusterError("unavailable", "search needs git. Use a command instead.");
    if (exit.code !== null && exit.code > 1) throw new MusterError("invalid", (await complaint).trim());
    const results = found.slice(0, MAX_RESULTS);
    if (exit.signal || found.length > MAX_RESULTS) results.push("[Stopped early. Narrow the search.]");
    return results.join("\n") || "[Nothing found.]";
  },
});

/** Only the start of a very long record is kept, as a minified file can be one line. */
function readRecords(output: Readable, separator: string, onRecord: (record: string) => void): void {
  let partial = "";
  output.setEncoding("utf8").on("data", (chunk: string) => {
    const records = (partial + chunk).split(separator);
    partial = records.pop()?.slice(0, 8192) ?? "";
    records.forEach(onRecord);
  });
}
