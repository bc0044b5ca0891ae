import { expect, onTestFinished, test } from "vitest";
import { fail, ScriptedModel } from "../support/world.ts";

async function start() {
  const model = await ScriptedModel.start();
  onTestFinished(() => model.close());
  const post = async (path, body) => {
    const request = { method: "POST", body: JSON.stringify({ model: "m", ...body }) };
    return (await fetch(`${model.url}/v1/${path}`, request)).json();
  };
  return { model, post };
}

/** A user message that comes to this many tokens, with its role. */
const sized = (tokens, cache_control?) => ({
  role: "user",
  content: [{ type: "text", text: "x".repeat(tokens * 4 - "user: \n".length), cache_control }],
});

test("OpenAI's cache holds every prefix, for one model, until it expires", async () => {
  const { model, post } = await start();
  const usage = async (body) => (await post("responses", body)).usage;
  const cached = (tokens) => ({ input_tokens: 130, input_tokens_details: { cached_tokens: tokens } });
  const input = [sized(100), sized(30)];

  await usage({ input: [sized(100), sized(20)] });
  expect(await usage({ input })).toMatchObject(cached(100));
  expect(await usage({ input, model: "other" })).toMatchObject(cached(0));
  model.expireCache();
  expect(await usage({ input })).toMatchObject(cached(0));
  expect(model.bill()).toMatchObject({ input: 410, cacheRead: 100, cacheWrite: 0 });
});

test("Anthropic's cache holds only what is marked, and bills hour-long writes apart", async () => {
  const { model, post } = await start();
  const send = (...messages) => post("messages", { messages }).then(() => model.last.charge);

  await send(sized(100), sized(20));
  const marked = await send(sized(100, { ttl: "1h" }), sized(20, {}), sized(5));
  const later = await send(sized(100), sized(20), sized(5, {}));

  expect(marked).toMatchObject({ input: 5, cacheRead: 0, cacheWrite: 120, cacheWriteHour: 100 });
  expect(later).toMatchObject({ input: 0, cacheRead: 120, cacheWrite: 5, cacheWriteHour: 0 });
});

test("a refused request is kept, and costs nothing", async () => {
  const { model, post } = await start();
  model.script(fail("bad key"));
  expect(await post("chat/completions", { messages: [sized(100)] })).toMatchObject({
    error: { code: "invalid_api_key" },
  });
  expect(model.requests).toHaveLength(1);
  expect(model.bill()).toEqual({ input: 0, cacheRead: 0, cacheWrite: 0, output: 0, reasoning: 0 });
});
