import type { Command } from "commander";
import { plural } from "../../core/format.ts";
import { type Member, type MoveReport, MusterError, team } from "../../index.ts";
import { musterOptions, printResult } from "../invocation.ts";
import { notice, plain, stdout } from "../output.ts";
import { printTable } from "../table.ts";

export function define(command: Command): void {
  const ours = () => team(musterOptions(command));
  const done = (result: object, text: string) => printResult(command, result, () => stdout.line(plain(text)));
  command.description(
    "Share a store with others, in the PostgreSQL database that MUSTER_DATABASE_URL names.",
  );

  command
    .command("init")
    .description("Set the database up, or upgrade it. For its owner.")
    .action(async () => {
      await ours().init();
      done({ ready: true }, "The database is ready. Add people with `muster team add`.");
    });

  command
    .command("add <login>")
    .description("Map a database role to the --tenant, --user and each --role given. For the owner.")
    .action(async (login: string) => {
      const { tenant, user, roles } = musterOptions(command);
      if (tenant === undefined || user === undefined)
        throw new MusterError("invalid", "A member needs both --tenant and --user.");
      const member = await ours().add({ login, tenant, user, roles });
      done(member, `The login "${login}" is now the user "${user}" in the tenant "${tenant}".`);
    });

  command
    .command("remove <login>")
    .description("Shut a login out. What it wrote stays. For the owner.")
    .action(async (login: string) => {
      await ours().remove(login);
      done({ login, removed: true }, `Removed "${login}".`);
    });

  command
    .command("list")
    .description("List the members. For the owner.")
    .action(async () => printResult(command, await ours().list(), printMembers));

  command
    .command("move")
    .description("Copy your sessions, memories and spend from SQLite. It is safe to run again.")
    .option("--from-tenant <tenant>", "the tenant that you had there, if not the one in your settings")
    .option("--from-user <user>", "the user that you were there, if not the one in your settings")
    .action(async ({ fromTenant, fromUser }: { fromTenant?: string; fromUser?: string }) =>
      printResult(command, await ours().move({ tenant: fromTenant, user: fromUser }), printMove),
    );
}

function printMembers(members: Member[]): void {
  if (members.length === 0) notice("No members yet. Add one with `muster team add`.");
  else
    printTable<Member>(
      [
        { title: "LOGIN", cell: ({ login }) => login },
        { title: "TENANT", cell: ({ tenant }) => tenant },
        { title: "USER", cell: ({ user }) => user },
        { title: "ROLES", cell: ({ roles }) => roles.join(", ") },
      ],
      members,
    );
}

const memoriesText = (count: number) => `${count} ${count === 1 ? "memory" : "memories"}`;

function printMove({ sessions, memories, notes }: MoveReport): void {
  const count = (of: "copied" | "known") =>
    `${plural(sessions[of], "session")} and ${memoriesText(memories[of])}`;
  stdout.line(`Copied ${count("copied")}.`);
  if (sessions.known + memories.known > 0) stdout.line(`Copied before: ${count("known")}.`);
  if (memories.shared > 0)
    notice(`Other members can see ${memoriesText(memories.shared)} without the user scope.`);
  for (const note of notes) notice(note);
}
