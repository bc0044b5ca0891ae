import { expect, test } from "vitest";
import { createWorld } from "../support/world.ts";

const NO_KEYS = { OPENAI_API_KEY: undefined, ANTHROPIC_API_KEY: undefined };

async function newUser() {
  const world = await createWorld({ agents: [], settings: null });
  const { url } = world.model;
  const addresses = { OPENAI_BASE_URL: `${url}/v1`, ANTHROPIC_BASE_URL: url };
  const muster = (args, env = {}) => world.muster(args, { env: { ...NO_KEYS, ...addresses, ...env } });
  const chat = (model, env = {}) =>
    muster(["chat", "--runtime", "native", ...(model ? ["--model", model] : []), "Hi"], env);
  return { world, muster, chat };
}

test("openai and anthropic need only their keys", async () => {
  const { world, chat } = await newUser();
  const keys = { OPENAI_API_KEY: "made-up-1", ANTHROPIC_API_KEY: "made-up-2\n" };
  for (const model of ["openai/gpt-5.5", "anthropic/claude-sonnet-4-6"])
    expect(await chat(model, keys)).toMatchObject({ code: 0, stderr: expect.stringMatching(/\$\d/) });
  expect(world.model.requests).toMatchObject([
    { url: "/v1/responses", model: "gpt-5.5", headers: { authorization: "Bearer made-up-1" } },
    { url: "/v1/messages", model: "claude-sonnet-4-6", headers: { "x-api-key": "made-up-2" } },
  ]);
});

test.each(["chat", "responses", "anthropic"])(
  "a %s server with no key is sent nobody else's",
  async (api) => {
    const { world, chat } = await newUser();
    world.configure({ providers: { local: { api, base_url: `${world.model.url}/v1/` } } });
    const { code } = await chat("local/org/big:8b", {
      OPENAI_API_KEY: "made-up",
      ANTHROPIC_API_KEY: "made-up",
    });
    expect(code).toBe(0);
    expect(world.model.last.model).toBe("org/big:8b");
    expect(JSON.stringify(world.model.last.headers)).not.toContain("made-up");
  },
);

test.each([
  [null, "--model"],
  ["gpt-5.5", "PROVIDER/NAME"],
  ["constructor/x", "openai, anthropic"],
  ["openai/gpt-5.5", "Set OPENAI_API_KEY"],
])("the model %s exits 6 with the remedy", async (model, remedy) => {
  const { world, chat } = await newUser();
  expect(await chat(model)).toMatchObject({ code: 6, stderr: expect.stringContaining(remedy) });
  expect(world.model.requests).toEqual([]);
});

test("the doctor finds the runtime ready once there is a key, and calls no model", async () => {
  const { world, muster } = await newUser();
  const doctor = async (env) => (await muster(["runtime", "doctor", "native", "--json"], env)).json;
  expect(await doctor({})).toMatchObject([{ ready: false }]);
  expect(await doctor({ OPENAI_API_KEY: "made-up" })).toMatchObject([{ ready: true }]);
  expect(world.model.requests).toEqual([]);
});
