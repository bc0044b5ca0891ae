import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

const DEBIAN = "/usr/lib/postgresql";

/** The folder of the newest PostgreSQL that Debian's packages have installed. */
export const POSTGRES_BIN = (existsSync(DEBIAN) ? readdirSync(DEBIAN) : [])
  .filter((version) => Number(version) >= 15)
  .sort((a, b) => Number(b) - Number(a))
  .map((version) => join(DEBIAN, version, "bin"))
  .find((bin) => existsSync(join(bin, "initdb")));
