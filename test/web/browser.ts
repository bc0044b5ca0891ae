import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import type { World } from "../support/scratch-world.ts";

export const CHROMIUM = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((dir) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(dir, name)))
  .find((path) => existsSync(path));

const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

export const launchBrowser = () => chromium.launch({ executablePath: CHROMIUM, args: QUIET });

/** Starts `muster web` in a world, and gives the address that it prints. */
export async function serve(world: World, ...args: string[]) {
  const server = world.start(["web", "--no-open", ...args]);
  const [, url] = await server.printed(/^(http:\S+)\n/);
  return { server, url };
}
