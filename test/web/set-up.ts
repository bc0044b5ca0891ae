import { afterAll, beforeAll, beforeEach, expect, onTestFinished } from "vitest";
import { createWorld } from "../support/world.ts";
import { CHROMIUM, launchBrowser, serve } from "./browser.ts";

export async function setUp(options = {}) {
  const world = await createWorld({ settings: { runtime: "native" }, ...options });
  async function muster(...args: string[]) {
    const result = await world.muster(args);
    expect(result.code, result.stderr).toBe(0);
    return result;
  }
  return { world, model: world.model, muster };
}

/** Gives a function that serves a world and opens its page. Every test fails on a request that leaves the page. */
export function useBrowser() {
  let browser: Awaited<ReturnType<typeof launchBrowser>>;
  beforeAll(async () => {
    if (CHROMIUM) browser = await launchBrowser();
  });
  beforeEach(({ skip }) => skip(!CHROMIUM, "Chromium is not on PATH."));
  afterAll(() => browser?.close());

  return async (world, path = "", options = {}) => {
    const { url, server } = await serve(world);
    const page = await browser.newPage(options);
    const faults: string[] = [];
    page.on("request", (request) => {
      if (!request.url().startsWith(url) || request.headers().referer) faults.push(request.url());
    });
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => /Content.Security/i.test(message.text()) && faults.push(message.text()));
    onTestFinished(async () => {
      const cookies = await page.context().cookies();
      await page.close();
      expect([...faults, ...cookies]).toEqual([]);
    });
    await page.goto(url + path);
    return { page, url, server };
  };
}
