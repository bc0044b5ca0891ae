import { expect, test } from "vitest";
import { record, times, turn } from "./record.ts";
import { setUp, useBrowser } from "./set-up.ts";

const open = useBrowser();

test("sessions are paged, searched and opened with the keyboard alone", async () => {
  const { world } = await setUp();
  await record(world, {
    ...Object.fromEntries(times(60, (n) => [`work-${n}`, [turn("Go on")]])),
    Große_Zebra: [turn("Stripes")],
    zoo: [turn("Open up"), turn("Feed the zebra")],
  });
  const { page } = await open(world);
  const names = () => page.locator("td.name a").allInnerTexts();
  const press = (keys: string) => Promise.all([page.waitForEvent("load"), page.keyboard.type(keys)]);

  const firstPage = await names();
  expect(firstPage.slice(0, 3)).toEqual(["zoo", "Große_Zebra", "work-60"]);
  await press("]");
  expect([firstPage.length, new Set([...firstPage, ...(await names())]).size]).toEqual([50, 62]);
  await press("/ZEBRA\n");
  expect(await names()).toEqual(["Große_Zebra"]);
  expect(await page.locator(".rows mark").allInnerTexts()).toEqual(["zebra"]);
  await press("jj\n");
  await page.locator("#turn-2:focus", { hasText: "Feed the zebra" }).waitFor();
  await press("1");
  await press("/_\n");
  expect(await names()).toEqual(["Große_Zebra"]);
  await page.keyboard.press("?");
  expect(await page.locator("#keys").isVisible()).toBe(true);
});

test("cost is charted by day and model, over the period that is chosen", async () => {
  const { world } = await setUp();
  await record(world, {
    s: [
      turn("a", { model: "big", costUsd: 100, daysAgo: 30 }),
      turn("b", { model: "big", costUsd: 4, daysAgo: 29 }),
      turn("c", { model: "big", costUsd: 1 }),
      turn("d", { model: "big", costUsd: 1 }),
      turn("e", { model: "<small>", costUsd: 1 }),
      turn("f", { model: "local", costUsd: null }),
    ],
  });
  const { page } = await open(world, "cost");
  const bars = () =>
    page
      .locator("rect")
      .evaluateAll((rects) =>
        rects.map((rect) => [rect.textContent.split(", ").at(-1), rect.height.baseVal.value]),
      );

  expect(await bars()).toEqual([
    ["big: $4.00", 100],
    ["big: $2.00", 50],
    ["<small>: $1.00", 25],
  ]);
  expect(await page.locator(".tiles dd").first().textContent()).toBe("$7.00+1 run unpriced");
  await page.getByText("90 days").click();
  await page.getByText("$107.00+").waitFor();
  await page.getByRole("link", { name: "Tokens" }).click();
  await expect.poll(async () => (await bars()).map(([title]) => title)).toContain("local: 1.01k");
});

test("memories are listed, paged and searched by lane", async () => {
  const { world, muster } = await setUp();
  await muster(
    "memory",
    "import",
    world.write("notes.md", times(55, (n) => `- Port ${n} is open.\n`).join("")),
  );
  await muster("memory", "add", "--scope=tenant", "--pin", "Every port needs a ticket.");
  const { page } = await open(world, "memories");
  const texts = () => page.locator(".rows p").allInnerTexts();
  const follow = (name: string) =>
    Promise.all([page.waitForEvent("load"), page.getByRole("link", { name }).click()]);

  expect(await page.locator(".lanes a").allTextContents()).toEqual([
    "All lanes56",
    "user + workspace55",
    "tenant1",
  ]);
  await follow("user + workspace");
  await follow("Older");
  expect(await texts()).toEqual(times(5, (n) => `Port ${6 - n} is open.`));
  await follow("tenant");
  await Promise.all([page.waitForEvent("load"), page.keyboard.type("/port\n")]);
  expect(await texts()).toEqual(["Every port needs a ticket."]);
});

test("every view fits a phone, in the dark too", async () => {
  const { world, muster } = await setUp();
  const long = "unbroken".repeat(20);
  await record(world, { [long]: [turn(long, { model: long })] });
  await muster("memory", "add", long);
  const { page, url } = await open(world, "", { viewport: { width: 360, height: 640 }, colorScheme: "dark" });
  for (const path of ["", `?q=${long}`, `session?session=${long}`, "cost", "memories"]) {
    await page.goto(url + path);
    const root = await page
      .locator("html")
      .evaluate((html) => [html.scrollWidth, getComputedStyle(html).backgroundColor]);
    expect(root, path).toEqual([360, "rgb(17, 18, 21)"]);
  }
});
