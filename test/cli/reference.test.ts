import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { buildProgram } from "../../src/cli/program.ts";
import { PROJECT } from "../support/paths.ts";

const PREFACE = `# Commands

<!-- Generated from the command line's own definitions by \`npm run reference\`. -->

Results go to stdout, and notices and progress to stderr. Colour appears only on a terminal. \`muster\` alone is \`muster chat\`.
A command that would ask for confirmation and has no terminal exits 5 without \`--yes\`.

| Exit | Meaning |
|---|---|
| 0 | Done |
| 1 | The turn failed, or a check found a fault |
| 2 | Bad arguments, settings or input |
| 3 | The session is busy |
| 4 | Not found, or not yours to see |
| 5 | Refused: scope, budget, an undo conflict, or no confirmation |
| 6 | The runtime is missing or not signed in |
| 130 | Interrupted, or out of time |

Every command takes these options:`;

function optionTable(command) {
  const help = command.createHelp();
  const rows = [
    ...command.registeredArguments
      .filter(({ description }) => description)
      .map((argument) => [argument.name(), help.argumentDescription(argument)]),
    ...command.options
      .filter(({ hidden }) => !hidden)
      .map((option) => [option.flags, help.optionDescription(option)]),
  ];
  const lines = rows.map(([term, text]) => `| \`${term}\` | ${text.replaceAll("|", "\\|")} |`);
  return lines.length > 0 ? [["| Option | Meaning |", "|---|---|", ...lines].join("\n")] : [];
}

function sections(command, path) {
  const usage = command.registeredArguments.map((argument) => {
    const name = argument.name() + (argument.variadic ? "..." : "");
    return argument.required ? `<${name}>` : `[${name}]`;
  });
  const names = [...path, command.name()];
  return [
    `${"#".repeat(names.length)} \`${[...names, ...usage].join(" ")}\``,
    command.description(),
    ...optionTable(command),
    ...command.commands.flatMap((inner) => sections(inner, names)),
  ];
}

test("the command reference is up to date", async () => {
  const program = await buildProgram();
  const parts = [
    PREFACE,
    ...optionTable(program),
    ...program.commands.flatMap((each) => sections(each, ["muster"])),
  ];
  await expect(`${parts.join("\n\n")}\n`).toMatchFileSnapshot(join(PROJECT, "docs/commands.md"));
});

test("every link in the manual leads somewhere", () => {
  const pages = readdirSync(join(PROJECT, "docs"), { recursive: true }).filter((name) =>
    name.endsWith(".md"),
  );
  const anchors = (path) =>
    [...readFileSync(path, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  for (const page of [join(PROJECT, "README.md"), ...pages.map((name) => join(PROJECT, "docs", name))])
    for (const [link, file, anchor] of readFileSync(page, "utf8").matchAll(
      /\]\((?!https?:)([^)#]*)#?([^)]*)\)/g,
    )) {
      const found = anchors(file ? resolve(dirname(page), file) : page);
      if (anchor) expect(found, `${link} in ${page}`).toContain(anchor);
    }
});
