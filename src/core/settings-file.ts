import { parse, TomlError } from "smol-toml";
import * as z from "zod/mini";
import { MusterError } from "./errors.ts";
import type { Settings } from "./settings.ts";
import { validate } from "./validate.ts";

const text = z.string().check(z.trim(), z.minLength(1));
const count = z.int().check(z.positive());
const rate = z.number().check(z.nonnegative());
const table = <Shape extends z.core.$ZodShape>(shape: Shape) => z.partial(z.strictObject(shape));

const provider = z.pipe(
  z.strictObject({
    api: z._default(z.enum(["chat", "responses", "anthropic"]), "chat"),
    base_url: z.url({ protocol: /^https?$/ }),
    api_key_env: z.optional(text),
  }),
  z.transform(({ api, base_url, api_key_env }) => ({ api, baseUrl: base_url, apiKeyEnv: api_key_env })),
);

const price = z.pipe(
  z.strictObject({
    input: rate,
    output: rate,
    cache_read: z.optional(rate),
    cache_write: z.optional(rate),
    cache_write_hour: z.optional(rate),
  }),
  z.transform(({ input, output, cache_read = input, cache_write = input, cache_write_hour }) => ({
    input,
    output,
    cacheRead: cache_read,
    cacheWrite: cache_write,
    cacheWriteHour: cache_write_hour,
  })),
);

const native = z.pipe(
  table({ model: text, max_steps: count }),
  z.transform(({ model, max_steps }) => ({ model, maxSteps: max_steps })),
);

const observer = z.pipe(
  table({
    include: z.array(text),
    prune: z.array(text),
    max_files: count,
    max_read_mb: count,
    max_store_mb: count,
    any_folder: z.boolean(),
    rehash: z.boolean(),
  }),
  z.transform(({ max_files, max_read_mb, max_store_mb, any_folder, ...rest }) => ({
    ...rest,
    maxFiles: max_files,
    maxReadMb: max_read_mb,
    maxStoreMb: max_store_mb,
    anyFolder: any_folder,
  })),
);

const settingsFile = table({
  runtime: text,
  identity: table({ tenant: text, user: text, roles: z.array(text) }),
  runtimes: table({
    codex: table({ command: text, transport: z.enum(["app-server", "exec"]) }),
    claude: table({ command: text }),
    pi: table({ command: text, extensions: z.array(text) }),
    native,
  }),
  providers: z.record(text, provider),
  prices: z.record(text, price),
  windows: z.record(text, count),
  observer,
});

export function parseSettings(source: string, path: string): Partial<Settings> {
  try {
    return validate(settingsFile, parse(source), path);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const [cause] = error.message.split("\n");
    throw new MusterError("invalid", `${path}, line ${error.line}: ${cause}`, "Fix that line and try again.");
  }
}
