import { expect, test } from "vitest";
import { redact, secretsIn } from "../../src/core/secrets.ts";

const body = (length: number) => "aB3dE6gH9k".repeat(20).slice(0, length);
const pem = (edge: string) => `-----${edge} RSA PRIVATE KEY-----`;

test.each([
  [`sk-${body(48)}`, "[REDACTED]"],
  [`key: sk-ant-api03-${body(80)}.`, "key: [REDACTED]."],
  [`"one\\nghp_${body(36)}"`, '"one\\n[REDACTED]"'],
  [`github_pat_${body(70)}`, "[REDACTED]"],
  [`${"AKIA"}${body(16).toUpperCase()}`, "[REDACTED]"],
  [`AIza${body(35)}`, "[REDACTED]"],
  [`xoxb-123-${body(24)}`, "[REDACTED]"],
  [`sk_live_${body(24)}`, "[REDACTED]"],
  [`eyJ${body(20)}.eyJ${body(40)}.${body(43)}`, "[REDACTED]"],
  [`${pem("BEGIN")}\n${body(64)}\n${body(20)}==\n${pem("END")}\nafter`, "[REDACTED]\nafter"],
  [`${pem("BEGIN")}\n${body(64)}\n${body(64)}\n(output cut)`, "[REDACTED]\n(output cut)"],
  ["postgres://ana:hunter2@db/muster", "postgres://ana:[REDACTED]@db/muster"],
  [`Authorization: Bearer ${body(30)}`, "Authorization: Bearer [REDACTED]"],
  [`curl -H 'Cookie: theme=dark; sid=${body(24)}' host`, "curl -H 'Cookie: theme=[REDACTED]' host"],
  ["export DB_PASSWORD='opensesame'", "export DB_PASSWORD='[REDACTED]'"],
  [`aws_secret_access_key = ${body(20)}/${body(19)}`, "aws_secret_access_key = [REDACTED]"],
  [`{"apiKey": "${body(32)}"}`, '{"apiKey": "[REDACTED]"}'],
  ["  POSTGRES_PASSWORD: opensesame\n  PORT: 5432", "  POSTGRES_PASSWORD: [REDACTED]\n  PORT: 5432"],
  ['DB_PASS="a long pass phrase" make', 'DB_PASS="[REDACTED]" make'],
  ['{"password": "OpenSesame", "user": "ana"}', '{"password": "[REDACTED]", "user": "ana"}'],
  [`SECRET_KEY = "${body(14)}$k2(9a)b+1"`, 'SECRET_KEY = "[REDACTED]"'],
  [`api_key     = "${body(16)}.${body(16)}"`, 'api_key     = "[REDACTED]"'],
  [`client-key-data: ${body(60)}`, "client-key-data: [REDACTED]"],
  [`AccountKey=${body(60)}==;Suffix=net`, "AccountKey=[REDACTED];Suffix=net"],
  [`"auth": "${body(22)}=="`, '"auth": "[REDACTED]"'],
  ["curl -s -u ana:hunter2 localhost", "curl -s -u ana:[REDACTED] localhost"],
  ["mysql --password=hunter2 shop", "mysql --password=[REDACTED] shop"],
])("%j is redacted, and stays as it is the second time", (text, safe) => {
  expect(redact(text)).toBe(safe);
  expect(redact(safe)).toBe(safe);
});

test.each([
  "commit 3f786850e387550fdab836ed7e6dc881de23001b",
  "01a2d690-8679-76a1-8b70-29ac0383dbe5",
  "sha512-z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/SpIdNs6c5H0NE8XYXysP+DGNKHfuwvY7kxvUdBeoGlODJ6+SfaPg==",
  "const token = await readOauth2Token(request);",
  "const token = readOauth2AccessToken(request);",
  "password: string; apiKey = settings.provider1.key",
  "OPENAI_API_KEY=$MY_OPENAI_KEY",
  "task-management-system-for-teams and sk-learn-is-not-a-key-at-all",
  "http://localhost:3000/users/@ana",
  "max_tokens=100000000",
  "PRIMARY_KEY=customer_id",
  "JWT_SECRET: process.env.JWT_SECRET,",
  '{ token: "identifier", password: "Password", apiKey: "OPENAI_API_KEY", privateKey: "./keys/id.pem" }',
  'password: "Enter your password"',
  "docker run -u 1000:1000 image",
  "http://localhost:8080?mail=ana@example.com",
])("%j is left alone", (text) => {
  expect(redact(text)).toBe(text);
});

test("only variables that are named as secrets count as known ones", () => {
  const env = { LOCAL_KEY: body(20), SSH_KEY: "/home/ana/.ssh/id", TOKEN: "true", EDITOR: body(20) };
  expect(secretsIn(env)).toEqual([body(20)]);
});
