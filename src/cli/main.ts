import { run } from "./program.ts";

// A reader that has gone, such as `head`, is no fault: a running turn is still recorded to its end.
for (const stream of [process.stdout, process.stderr])
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") process.exitCode = 1;
  });

run(process.argv.slice(2)).catch(async (error) => {
  const { reportError } = await import("./errors.ts");
  reportError(error);
});
