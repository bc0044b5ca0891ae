import { readFileSync } from "node:fs";

const PROBE = "if (isCloudflareRuntime())";

/** `pg` looks for Cloudflare by making a `Response`, which on Node 20 loads all of `fetch` into every command. */
export const pgSockets = {
  name: "pg-sockets",
  setup(build) {
    build.onLoad({ filter: /node_modules[\\/]pg[\\/]lib[\\/]stream\.js$/ }, ({ path }) => {
      const source = readFileSync(path, "utf8");
      if (!source.includes(PROBE)) throw new Error("pg has changed how it chooses its sockets.");
      return { contents: source.replace(PROBE, "if (false)") };
    });
  },
};
