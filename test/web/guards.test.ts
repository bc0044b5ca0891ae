import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { get } from "node:http";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { hang, run, say, until } from "../support/world.ts";
import { CHROMIUM, launchBrowser, serve } from "./browser.ts";
import { setUp } from "./set-up.ts";

const textAt = async (url: string) => (await fetch(url)).text();

test("nothing is served without the whole token, which is new with every start", async () => {
  const { world } = await setUp();
  const [{ url }, other] = await Promise.all([serve(world), serve(world)]);
  const { origin, pathname } = new URL(url);
  const token = pathname.slice(1, -1);

  expect((await fetch(url)).status).toBe(200);
  expect((await fetch(url.slice(0, -1))).url).toBe(url);
  for (const path of [
    "/",
    "/cost",
    "/style.css",
    `/${token.slice(1)}/`,
    `/${token}0/`,
    new URL(other.url).pathname,
  ]) {
    const response = await fetch(origin + path);
    expect(response.status, path).toBe(403);
    expect(await response.text()).not.toContain(token);
  }
});

test("it listens on 127.0.0.1 alone, and answers only to its own name", async () => {
  const { world } = await setUp();
  const { url } = await serve(world);
  const { port } = new URL(url);
  const statusFor = async (host: string) =>
    (await once(get(url, { headers: { host } }), "response"))[0].resume().statusCode;

  expect(await statusFor(`localhost:${port}`)).toBe(200);
  for (const host of [`example.test:${port}`, `127.0.0.1.example.test:${port}`, "notlocalhost"])
    expect(await statusFor(host), host).toBe(403);
  const hexPort = Number(port).toString(16).toUpperCase().padStart(4, "0");
  const listening = new RegExp(`(\\w+):${hexPort} 0+:0000 0A`).exec(readFileSync("/proc/net/tcp", "utf8"));
  expect(listening?.[1]).toBe("0100007F");
});

test("every answer carries the policy, and only reads are answered", async () => {
  const { world } = await setUp();
  const { url } = await serve(world);
  const statuses = {
    "": 200,
    "script.js": 200,
    nowhere: 404,
    session: 404,
    "session?session=none": 404,
    "?page=x": 400,
    "cost?days=9999999": 400,
    "memories?lane=none": 200,
  };
  for (const [path, status] of Object.entries(statuses)) {
    const response = await fetch(url + path);
    expect(response.status, path).toBe(status);
    expect(response.headers.get("content-security-policy")).toMatch(
      /^default-src 'none'; script-src 'self';/,
    );
    expect(response.headers.get("referrer-policy")).toBe("no-referrer");
    expect(response.headers.get("cache-control")).toBe("no-store");
  }
  for (const method of ["POST", "PUT", "DELETE"]) expect((await fetch(url, { method })).status).toBe(405);
});

test("another user's, tenant's or role's sessions and memories are not shown", async () => {
  const { world, model, muster } = await setUp();
  await muster("--user=ann", "--role=ops", "memory", "add", "--scope=role:ops", "The vault opens at dawn.");
  await muster("--user=ann", "memory", "add", "--scope=tenant", "Lunch is at noon.");
  model.script(run("echo dawn > vault.txt"), say("At dawn."));
  await muster("--user=ann", "--role=ops", "chat", "--session=heist", "When does the vault open?");
  const lists = ["", "?q=vault", "?q=heis", "memories", "memories?q=vault", "memories?lane=role:ops"];
  const ofSession = ["session", "pulse", "receipt", "diff", "memories"].map(
    (view) => `${view}?session=heist`,
  );
  const seenBy = async (...caller: string[]) => {
    const { url } = await serve(world, ...caller);
    return {
      text: (await Promise.all(lists.map((path) => textAt(url + path)))).join(),
      statuses: new Set(await Promise.all(ofSession.map(async (path) => (await fetch(url + path)).status))),
      cost: await textAt(`${url}cost`),
    };
  };

  const [owner, colleague, outsider, demoted] = await Promise.all([
    seenBy("--user=ann", "--role=ops"),
    seenBy("--user=bob"),
    seenBy("--user=ann", "--role=ops", "--tenant=other"),
    seenBy("--user=ann", "--role=dev"),
  ]);
  expect(owner.text).toMatch(/heist.*opens at dawn/s);
  expect(owner.statuses).toEqual(new Set([200]));
  expect(owner.cost).toContain("gpt-5.5");
  for (const { text, statuses } of [colleague, outsider, demoted]) {
    expect(text).not.toMatch(/heist|dawn/);
    expect(statuses).toEqual(new Set([404]));
  }
  expect(colleague.text).toContain("Lunch");
  expect(outsider.text).not.toContain("Lunch");
  expect(colleague.cost + outsider.cost).not.toContain("gpt-5.5");
});

test("reading a session whose turn was killed leaves its record as it is", async () => {
  const { world, model, muster } = await setUp();
  model.script(run("echo one > a.txt"), say("Done."), hang());
  await muster("chat", "--session=s", "Write");
  const killed = world.start(["chat", "--session=s", "Again"]);
  await model.received(3);
  await killed.kill("SIGKILL");
  const { url } = await serve(world);
  const pulse = await textAt(`${url}pulse?session=s`);

  expect(await textAt(`${url}session?session=s`)).toContain("interrupted");
  expect(await textAt(`${url}diff?session=s&turn=1&path=a.txt`)).toContain("+one");
  expect(await textAt(`${url}receipt?session=s&turn=1`)).toContain("a.txt");
  expect(await textAt(`${url}pulse?session=s`)).toBe(pulse);
});

test("the browser is given a private file in place of the token, and that goes at exit", async () => {
  const { world } = await setUp();
  world.write(join(world.bin, "xdg-open"), '#!/bin/sh\necho "$@" > args.part && mv args.part args\n', 0o755);
  const server = world.start(["web"]);
  const [url, token] = await server.printed(/http:\S+\/(\w+)\//);
  await until(() => world.exists("args"));
  const file = world.read("args").trim();

  expect(file).not.toContain(token);
  expect(world.read(file)).toContain(url);
  expect([file, dirname(file)].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);
  if (CHROMIUM) {
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    await page.goto(`file://${file}`, { waitUntil: "commit" });
    await page.getByText("No sessions yet.").waitFor();
  }
  expect((await server.kill("SIGINT")).code).toBe(0);
  expect(world.exists(file)).toBe(false);
});

test("a port that is taken, or is no port, is named", async () => {
  const { world } = await setUp();
  const { port } = new URL((await serve(world)).url);
  const taken = await world.muster(["web", "--no-open", "--port", port]);
  expect([taken.code, taken.stderr]).toEqual([6, expect.stringContaining(`Port ${port} cannot be used`)]);
  expect((await world.muster(["web", "--port", "70000"])).code).toBe(2);
});
