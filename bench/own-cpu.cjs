// Loaded before the program, to report the CPU time of its own process without that of its children.
process.on("exit", () => {
  const { user, system } = process.cpuUsage();
  require("node:fs").writeFileSync(process.env.CPU_REPORT, String((user + system) / 1000));
});
