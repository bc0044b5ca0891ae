export const program = "src/cli/main.ts";
export const launcher = "src/launcher.ts";

// What `muster web` sends to the browser.
export const pageFiles = ["script.ts", "style.css", "icon.svg"].map((name) => `src/web/browser/${name}`);

// The library, and the programs and workers that run on their own. Each lands directly in dist/, beside the shared chunks.
export const entryPoints = {
  index: "src/index.ts",
  sandbox: "src/runtimes/access/sandbox-main.ts",
  "pi-extension": "src/runtimes/pi/extension.ts",
  "stamp-thread": "src/observer/stamp-thread.ts",
  "terms-thread": "src/session/adoption/terms-thread.ts",
};
