// Preloaded into the program, to write the most memory that it ever held, in bytes.
process.on("exit", () => {
  require("node:fs").writeFileSync(process.env.MEMORY_REPORT, String(process.resourceUsage().maxRSS * 1024));
});
