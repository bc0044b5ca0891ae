import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { userHome } from "./home.ts";

type Env = Record<string, string | undefined>;

/** Host, port, database, login and password. A backslash escapes the character after it. */
const ENTRY = /^((?:\\.|[^:\\])*):((?:\\.|[^:\\])*):((?:\\.|[^:\\])*):((?:\\.|[^:\\])*):((?:\\.|[^:\\])*)/;

const unescaped = (field: string): string => field.replace(/\\(.)/g, "$1");

/** The files in which this user keeps PostgreSQL passwords and client keys. */
export function loginFiles(env: Env): string[] {
  const usual = [".pgpass", ".pg_service.conf", ".postgresql"].map((name) => join(userHome(env), name));
  return [...usual, env.PGPASSFILE, env.PGSERVICEFILE, env.PGSSLKEY].flatMap((path) =>
    // An empty one may be /dev/null, which commands need.
    path && existsSync(path) && statSync(path).size > 0 ? realpathSync(path) : [],
  );
}

/** The password for `url` in libpq's password file. The driver would read it too, but prints a warning. */
export function storedPassword(url: URL, env: Env): string | undefined {
  const path = env.PGPASSFILE || join(userHome(env), ".pgpass");
  if (!existsSync(path)) return undefined;
  const wanted = entryFor(url, env);
  const entries = readFileSync(path, "utf8")
    .split(/\r?\n/)
    .map((line) => ENTRY.exec(line.trimStart())?.slice(1) ?? []);
  const password = entries.find((fields) =>
    wanted.every((value, index) => fields[index] === "*" || unescaped(fields[index] ?? "") === value),
  )?.[4];
  return password && unescaped(password);
}

function entryFor({ searchParams, hostname, port, pathname, username }: URL, env: Env): string[] {
  const host = searchParams.get("host") || decodeURIComponent(hostname) || env.PGHOST || "localhost";
  const login = searchParams.get("user") || decodeURIComponent(username) || env.PGUSER || env.USER || "";
  return [
    host.startsWith("/") ? "localhost" : host.replace(/^\[|\]$/g, ""),
    searchParams.get("port") || port || env.PGPORT || "5432",
    decodeURIComponent(pathname.slice(1)) || env.PGDATABASE || login,
    login,
  ];
}
