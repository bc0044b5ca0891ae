import { tmpdir } from "node:os";
import { checkProgram } from "../checks.ts";
import type { Check } from "../contract.ts";
import { type JsonObject, objectOf, stringOf } from "../json.ts";
import { Client } from "./app-server/client.ts";
import { failureOf } from "./failures.ts";
import { FIX_SANDBOX, type Install, MINIMUM, SIGN_IN, USE_EXEC } from "./install.ts";
import { confinement } from "./overrides.ts";

const TIMEOUT_MS = 20_000;
/** With these on, Codex fetches catalogues as it starts. */
const OFFLINE = { "features.plugins": false, "features.apps": false, "analytics.enabled": false };

const ok = (name: string, detail: string): Check => ({ name, status: "ok", detail });
const fail = (name: string, detail: string, remedy: string): Check => ({
  name,
  status: "fail",
  detail,
  remedy,
});

/** Asks Codex itself. Its own `doctor` uses the network, and `login status` knows nothing of other providers. */
export async function checkCodex(install: Install): Promise<Check[]> {
  const program = await checkProgram(install.program, MINIMUM.exec, install.env);
  if (program.status === "fail") return [program];

  const overrides = {
    ...confinement(install, { access: "read-only", cwd: tmpdir(), hidden: [] }),
    ...OFFLINE,
  };
  const client = new Client(install, tmpdir(), overrides);
  const timer = setTimeout(() => client.stop(), TIMEOUT_MS);
  try {
    await client.initialize();
    const { config } = await client.request("config/read", {});
    return [
      program,
      ok("settings", `Loaded from ${install.rollouts.home}`),
      await checkSignIn(client, objectOf(config), install),
      await checkSandbox(client),
    ];
  } catch (error) {
    const { message, hint = USE_EXEC } = failureOf(error);
    if (hint !== USE_EXEC) return [program, fail("settings", message, hint)];
    if (install.transport !== "exec") return [program, fail("app-server", message, hint)];
    const detail = "Sign-in and sandbox were not checked, since that takes Codex's app-server.";
    return [program, { name: "app-server", status: "warning", detail, remedy: install.program.install }];
  } finally {
    clearTimeout(timer);
    await client.stop();
  }
}

async function checkSignIn(client: Client, config: JsonObject, install: Install): Promise<Check> {
  const { env, transport } = install;
  const provider = stringOf(config.model_provider) ?? "openai";
  const variable = stringOf(objectOf(objectOf(config.model_providers)[provider]).env_key);
  if (variable) {
    if (env[variable]) return ok("sign-in", `The key for ${provider} is in ${variable}`);
    return fail("sign-in", `The provider ${provider} has no key.`, `Set ${variable}.`);
  }
  const { account, requiresOpenaiAuth } = await client.request("account/read", {});
  if (account) return ok("sign-in", `Signed in (${objectOf(account).type})`);
  if (!requiresOpenaiAuth) return ok("sign-in", `The provider ${provider} needs no sign-in`);
  if (transport === "exec" && env.CODEX_API_KEY) return ok("sign-in", "The key is in CODEX_API_KEY");
  return fail("sign-in", "Codex is not signed in.", SIGN_IN);
}

async function checkSandbox(client: Client): Promise<Check> {
  const { exitCode, stderr } = await client
    .request("command/exec", { command: ["/bin/sh", "-c", ":"] })
    .catch((error: unknown) => ({ exitCode: null, stderr: failureOf(error).message }));
  if (exitCode === 0) return ok("sandbox", "Commands run confined");
  return fail("sandbox", `Codex cannot confine a command: ${String(stderr).trim()}`, FIX_SANDBOX);
}
