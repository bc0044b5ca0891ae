// Preloaded into the program: dies by SIGKILL just before its KILL_AT-th change to a directory.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

let left = Number(process.env.KILL_AT);
for (const name of ["renameSync", "unlinkSync", "rmdirSync"]) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (String(args[0]).startsWith(process.cwd()) && --left === 0) process.kill(process.pid, "SIGKILL");
    return real(...args);
  };
}
syncBuiltinESMExports();
