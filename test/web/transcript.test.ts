import { hash } from "node:crypto";
import { expect, test } from "vitest";
import { gate, hang, run, say, together, write } from "../support/world.ts";
import { record, times, turn } from "./record.ts";
import { setUp, useBrowser } from "./set-up.ts";

const open = useBrowser();
const after =
  ({ opened }, move) =>
  async () =>
    opened.then(() => move);

test("markup in a name, prompt, memory, step, file or reply is shown as text", async () => {
  const { world, model, muster } = await setUp();
  const markup = `"'><img src=x onerror=alert(1)><u id=injected>`;
  const name = `../${markup}?a=1&b#c%20`;
  const reply = `${markup} \`${markup}\` **${markup}** ![picture](/picture.png) [link](/link) \u202egnp.exe`;
  await muster("memory", "add", "--pin", `Remember ${markup}`);
  model.script(write(`${markup}.html`, `${markup}\n`), run("cat ./*.html"), say(reply));
  await muster("chat", "--session", name, `Show ${markup}`);
  const { page, url } = await open(world);
  const expectText = async (...selectors: string[]) => {
    for (const selector of selectors)
      expect(await page.locator(selector).last().innerText(), selector).toContain(markup);
    expect(await page.locator("#injected, main img, main script, .reply a").count()).toBe(0);
  };

  await expectText("td.name");
  await page.locator("td.name a").click();
  await page.locator(".step summary").last().click();
  await page.locator(".recall summary").click();
  await expectText(
    "h1",
    ".prompt",
    ".recall li",
    ".step pre",
    ".reply code",
    ".reply strong",
    ".changes summary",
    ".diff",
  );
  expect(await page.title()).toBe(`${name} · Muster`);
  expect(await page.locator(".reply").innerText()).toContain("[link](/link) \\u202egnp.exe");
  await page.getByText("What it can recall").click();
  await expectText(".rows p", "h1");
  await page.goto(`${url}?${new URLSearchParams({ q: `Show ${markup}` })}`);
  await expectText(".rows .name", ".rows p");
  expect(await page.getByRole("searchbox").inputValue()).toBe(`Show ${markup}`);
});

test("a reply's tables, and code in its lists, are set apart", async () => {
  const { world, model, muster } = await setUp();
  model.script(
    say("1. Run:\n   ```sh\n   a | b\n   ```\n\n| Name | Is |\n|---|--:|\n| `a\\|b` | <i> |\n\nEnd"),
  );
  await muster("chat", "-s", "work", "Go");
  const { page } = await open(world, "session?session=work");
  expect(await page.locator(".reply :is(p, pre, th, td)").allTextContents()).toEqual([
    "1. Run:",
    "   a | b\n",
    "Name",
    "Is",
    "a|b",
    "<i>",
    "End",
  ]);
});

test("a reply's code, headings and emphasis are set apart", async () => {
  const { world, model, muster } = await setUp();
  model.script(say("## Plan\nRun `a` **now**.\n```sh\n# **b**\n```\nThen:\n```\ncut off"));
  await muster("chat", "--session=s", "Plan");
  const { page } = await open(world, "session?session=s");
  expect(await page.locator(".reply").innerHTML()).toBe(
    "<p><strong>Plan</strong>\nRun <code>a</code> <strong>now</strong>.</p><pre># **b**\n</pre><p>Then:</p><pre>cut off</pre>",
  );
});

test("it follows a Codex turn in another process, and keeps open what was opened", async () => {
  const { world, model, muster } = await setUp();
  await muster("chat", "--session=s", "--runtime=codex", "First");
  const { page, server } = await open(world, "session?session=s");
  const [second, last] = [gate(), gate()];
  model.script(
    run("echo one | tee a.txt"),
    after(second, together(say("Halfway."), run("echo two >> a.txt"))),
    after(last, say("Finished.")),
  );
  const chat = world.start(["chat", "--json", "--session=s", "Second"]);

  await page.locator("#turn-2 .running").waitFor();
  await page.locator(".step summary", { hasText: "echo one" }).click();
  await page.locator(".step pre", { hasText: "one" }).waitFor();
  await page.getByText("Changes so far").click();
  await page.locator(".diff", { hasText: "+one" }).waitFor();
  second.open();
  await page.getByText("Halfway.").waitFor();
  await page.locator(".diff", { hasText: "+two" }).waitFor();
  last.open();
  const { receipt } = (await chat.done).ended;
  await page.locator("#facts .running").waitFor({ state: "detached" });

  expect(await page.locator("#turn-2 .reply").allInnerTexts()).toEqual(["Halfway.", "Finished."]);
  expect(await page.locator(".step pre").isVisible()).toBe(true);
  expect(await page.getByText("Changes so far").count()).toBe(0);
  await page.locator(".diff", { hasText: "+two" }).waitFor();
  const served = await fetch(await page.locator(".receipt").evaluate((link) => link.href));
  expect(`sha256:${hash("sha256", await served.text())}`).toBe(receipt);
  await server.kill();
  await page.getByText("Not connected").waitFor();
});

test("a turn that is killed stops showing as running", async () => {
  const { world, model } = await setUp();
  model.script(hang());
  const chat = world.start(["chat", "--session=s", "Go"]);
  await model.received(1);
  const { page } = await open(world);
  await page.locator("tr", { hasText: "running" }).getByRole("link").click();
  await page.locator("#turn-1 .running").waitFor();
  await chat.kill("SIGKILL");
  await page.locator("#turn-1 .interrupted").waitFor();
  expect(await page.locator(".running").count()).toBe(0);
});

test("recalls come from the session's own workspace, until they are forgotten", async () => {
  const { world, muster } = await setUp();
  const cwd = world.repository("elsewhere");
  const { id } = (await world.muster(["memory", "add", "--json", "--pin", "Deploy on Fridays."], { cwd }))
    .json;
  await muster("chat", "--session=s", "--cwd", cwd, "When?");
  const { page } = await open(world, "session?session=s");
  expect(await page.locator(".recall li").textContent()).toBe(`${id} Deploy on Fridays.`);
  await world.muster(["memory", "forget", id], { cwd });
  await page.reload();
  expect(await page.locator(".recall").textContent()).toMatch(/^recalled 1\w+ Forgotten/);
});

test("a long transcript is paged, by keys and from its charts", async () => {
  const { world } = await setUp();
  const waste = { avoidableTokens: 20_000, avoidableUsd: 0.5, remedy: "Fold." };
  await record(world, {
    long: times(125, (n) => turn(`Prompt ${n}`, { input: n * 1000, waste: n === 70 ? waste : undefined })),
  });
  const { page } = await open(world, "session?session=long");
  const expectFrom = async (first: number, focused = first) => {
    await page.locator(`#turn-${focused}:focus`).waitFor();
    expect(await page.locator(".prompt").allInnerTexts()).toEqual(
      times(10, (n) => `Prompt ${first + n - 1}`),
    );
  };

  await expectFrom(116, 125);
  await page.keyboard.press("k");
  await expectFrom(116, 124);
  await page.keyboard.press("[");
  await expectFrom(106);
  const wasteBar = page.getByRole("img", { name: "Replay waste by turn" }).locator("rect");
  expect(await wasteBar.textContent()).toBe("Turn 70: 20k tokens");
  await wasteBar.click();
  await expectFrom(70);
  expect(await page.locator("#turn-70").innerText()).toContain(
    "Replay waste: about 20k tokens ($0.50). Fold.",
  );
  const standingOut = page.getByRole("img", { name: "Context size by turn" }).locator("a:not(.faint)");
  expect(await standingOut.allTextContents()).toEqual(times(10, (n) => `Turn ${69 + n}: ${69 + n}k tokens`));
  await page.keyboard.type("/1\n");
  await expectFrom(1);
  await page.keyboard.press("]");
  await expectFrom(11);
  await page.keyboard.type("/999\n");
  await expectFrom(116, 125);
});
