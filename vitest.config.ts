import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    dir: "test",
    // Most tests start real agent programs, which are slow on a busy machine.
    maxWorkers: 2,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 20 } },
  },
});
