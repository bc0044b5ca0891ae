import * as z from "zod/mini";
import type { ChangedFile, FileSide } from "../../core/changes.ts";
import type { SessionEvent, TurnError } from "../../core/events.ts";
import { FOLD_PROFILES } from "../../core/options.ts";
import { MOST_TOKENS } from "../../core/usage.ts";
import { FORMAT, VERSION } from "./format.ts";

/** A schema for every field, so that one added to the vocabulary and not here fails to compile. */
type Shape<Value> = { [Field in keyof Required<Value>]: z.ZodMiniType<Value[Field]> };
type Payload<Type> = Omit<Extract<SessionEvent, { type: Type }>, "type">;

const object = <Value>(shape: Shape<Value>) => z.strictObject(shape);
const upTo = (most: number) => z.int().check(z.minimum(0), z.maximum(most));

const text = z.string();
const texts = z.array(text);
/** Text that becomes part of a key in the database. */
const label = text.check(z.maxLength(500), z.regex(/^[^\p{Cc}\p{Cs}]*$/u, "holds a control character"));
const flag = z.optional(z.literal(true));
const count = upTo(MOST_TOKENS);
const time = upTo(Date.UTC(9999, 11, 30));
const usd = z.nullable(z.number().check(z.minimum(0), z.maximum(1e12)));
const sha256 = text.check(z.regex(/^[0-9a-f]{64}$/, "is not a SHA-256 digest"));
const lines = z.strictObject({ added: count, removed: count });

const side = z.nullable(
  object<FileSide>({
    sha256: z.optional(sha256),
    size: z.optional(upTo(Number.MAX_SAFE_INTEGER)),
    type: z.enum(["file", "executable", "link"]),
  }),
);

const staysInside = (path: string) =>
  !path.includes("\0") && path.split("/").every((part) => !/^(?:\.|%2e){0,2}$/i.test(part));

const files = z.array(
  object<ChangedFile>({
    path: text.check(z.refine(staysInside, "is not a path inside the session's directory")),
    encoded: flag,
    change: z.enum(["added", "modified", "deleted"]),
    before: side,
    after: side,
    lines: z.nullable(lines),
    ignored: flag,
    withheld: flag,
  }),
);

const turnError = object<TurnError>({
  kind: z.enum(["gone", "busy", "limit", "auth", "unavailable", "other", "budget", "timeout", "killed"]),
  message: text,
  hint: z.optional(text),
  resetsAt: z.optional(z.number()),
});

const SHAPES: { [Type in SessionEvent["type"]]: Shape<Payload<Type>> } = {
  "turn.started": { runtime: label, origin: z.optional(z.enum(["outside", "undo"])) },
  prompt: { text },
  reply: { text },
  "tool.call": { id: text, name: text, input: z.record(text, z.unknown()) },
  "tool.result": { id: text, output: text, isError: z.boolean(), denied: flag },
  usage: {
    runtime: label,
    model: label,
    usage: z.strictObject({
      input: count,
      cacheRead: count,
      cacheWrite: count,
      output: count,
      reasoning: count,
    }),
    cacheWriteHour: z.optional(count),
    requestId: z.optional(label),
    source: z.optional(z.enum(["subagent", "compaction", "remainder"])),
    incomplete: flag,
    costUsd: usd,
  },
  thread: {
    runtime: label,
    id: text,
    state: z.enum(["started", "resumed", "replaced"]),
    reason: z.optional(text),
  },
  compaction: {},
  notice: { text },
  note: { text },
  recall: { memoryIds: z.array(label) },
  changes: {
    receipt: text,
    gaps: texts,
    scope: z.strictObject({ include: texts, prune: texts }),
    pruned: texts,
    head: z.nullable(label),
    count,
    lines,
    files,
    closedLate: flag,
    overlapped: flag,
    undoes: z.optional(count),
  },
  "changes.more": { files },
  "turn.ended": {
    status: z.enum(["completed", "failed", "interrupted"]),
    runtime: label,
    model: z.nullable(label),
    error: z.optional(turnError),
    waste: z.optional(z.strictObject({ avoidableTokens: count, avoidableUsd: usd, remedy: text })),
  },
};

export const PAYLOADS = new Map(Object.entries(SHAPES).map(([type, shape]) => [type, z.strictObject(shape)]));

export const eventLine = z.strictObject({
  seq: count,
  turn: count,
  type: z.custom<SessionEvent["type"]>((type) => typeof type === "string" && PAYLOADS.has(type)),
  at: time,
  salt: z.nullable(text.check(z.regex(/^[0-9a-f]{32}$/, "is not a salt"))),
  digest: sha256,
  hash: sha256,
  payload: z.unknown(),
});

/** It may become an argument of a runtime's program. */
const model = label.check(z.regex(/^[^-]/, "is not a model's name"));

export const headerLine = z.strictObject({
  format: z.literal(FORMAT),
  version: z.literal(VERSION),
  name: text,
  cwd: text,
  createdAt: time,
  runtime: label,
  models: z.record(label, model),
  context: z.enum(["keep", "auto"]),
  fold: z.enum(FOLD_PROFILES),
  budgetUsd: z.nullable(z.number().check(z.minimum(0))),
});

export type Header = z.infer<typeof headerLine>;
