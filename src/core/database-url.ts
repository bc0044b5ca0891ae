import { MusterError } from "./errors.ts";
import { storedPassword } from "./login-files.ts";

type Env = Record<string, string | undefined>;

export interface Database {
  url: URL;
  password: string | undefined;
  /** The URL and its password, in each spelling. */
  secrets: string[];
}

/** A shorter password is too like an ordinary word to be struck from every text. */
const SHORTEST_SECRET = 8;

const databaseUrlIn = (env: Env): string | undefined => env.MUSTER_DATABASE_URL?.trim() || undefined;

/** The team's database, if there is one. An error quotes no part of its URL: any part may be the password. */
export function databaseIn(env: Env): Database | undefined {
  const text = databaseUrlIn(env);
  if (!text) return undefined;
  const url = urlFrom(text);
  if (!url || !/^postgres(?:ql)?:$/.test(url.protocol) || isCutShort(url))
    throw new MusterError(
      "invalid",
      "MUSTER_DATABASE_URL is not a PostgreSQL URL.",
      "Write it as postgres://LOGIN:PASSWORD@HOST/DATABASE, with any / ? # @ or % in the password percent-encoded.",
    );
  const given = url.searchParams.get("password") || decodeURIComponent(url.password) || env.PGPASSWORD;
  const password = given || storedPassword(url, env);
  const telling = [url.password, password, env.PGPASSWORD].flatMap((word) =>
    word && word.length >= SHORTEST_SECRET && word !== url.username ? word : [],
  );
  return { url, password, secrets: [...new Set([text, ...telling])] };
}

/** A bare / ? or # in the password ends the host early, and the rest of the password would be sent to it. */
const isCutShort = ({ hash, pathname, search }: URL): boolean =>
  hash !== "" || pathname.includes("@") || (pathname === "" && search.includes("@"));

function urlFrom(text: string): URL | undefined {
  try {
    decodeURIComponent(text);
    // A socket's URL has a login and no host, which the parser does not take. Its `host` parameter wins.
    return new URL(text.replace(/^(\w+:\/\/[^/]*@)\//, "$1localhost/"));
  } catch {
    return undefined;
  }
}

/** `env` without anything that leads to the team's database: its URL under any name, and libpq's variables. */
export function withoutDatabase(env: Env): Env {
  const url = databaseUrlIn(env);
  const leadsThere = (name: string, value = "") =>
    name === "MUSTER_DATABASE_URL" || (url !== undefined && (/^PG[A-Z]+$/.test(name) || value.includes(url)));
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => !leadsThere(name, value)));
}
