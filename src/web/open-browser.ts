import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/**
 * Every user of a machine can read a process's arguments. So the browser is given a file that only its
 * owner can read, which leads on to `url`.
 */
export function openBrowser(url: string, onFailure: () => void): void {
  try {
    const folder = mkdtempSync(join(tmpdir(), "muster-web-"));
    process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
    const file = join(folder, "muster.html");
    writeFileSync(file, `<!doctype html><meta http-equiv="refresh" content="0; url=${url}">`, {
      mode: 0o600,
    });
    spawn(process.platform === "darwin" ? "open" : "xdg-open", [file], { stdio: "ignore", detached: true })
      .on("error", onFailure)
      .on("exit", (code) => code === 0 || onFailure())
      .unref();
  } catch {
    onFailure();
  }
}
