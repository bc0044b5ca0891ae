import { type Command, InvalidArgumentError } from "commander";
import { printResult, withMuster } from "../invocation.ts";
import { notice, stdout } from "../output.ts";

export function define(web: Command): void {
  web
    .description(
      "Serve a read-only page of your sessions, cost and memories on 127.0.0.1, until interrupted.",
    )
    .option("--port <n>", "listen on this port (default: any free one)", portNumber)
    .option("--no-open", "only print the address, and open no browser")
    .action(({ port, open }: { port?: number; open: boolean }) =>
      withMuster(web, async (muster) => {
        const [{ servePage }, { openBrowser }] = await Promise.all([
          import("../../web/server.ts"),
          import("../../web/open-browser.ts"),
        ]);
        const stopped = new Promise((stop) => {
          for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, stop);
        });
        const { url, close } = await servePage(muster, port);
        try {
          printResult(web, { url }, () => stdout.line(url));
          notice(
            "The address holds the key to your sessions, so keep it to yourself. Ctrl-C stops the page.",
          );
          if (open) openBrowser(url, () => notice("No browser could be opened. Paste the address into one."));
          await stopped;
        } finally {
          await close();
        }
      }),
    );
}

function portNumber(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("It must be a port number, up to 65535.");
}
