import { hash, randomBytes } from "node:crypto";
import { MusterError } from "../core/errors.ts";
import type { Services } from "../store/services.ts";
import { batches, type Db } from "../store/store.ts";
import { indexTerms } from "../store/text/terms.ts";
import { type KeyRange, keyOf } from "../store/text/text-index.ts";
import { transact } from "../store/transact.ts";
import type { Lanes } from "./lanes.ts";
import { readMemories, type Stored } from "./read.ts";
import { resize, type Scope, scopeFor } from "./scopes.ts";

const LONGEST_MEMORY = 20_000;
const ID_BYTES = 7;

/** A memory to add. Its text has been through `storableText`. */
export type Draft = Pick<Stored, "text" | "origin"> &
  Partial<Pick<Stored, "uid" | "revision" | "pinned" | "session_id" | "turn" | "created_at" | "copy_of">>;

/** `text` as a memory may hold it, without secrets. */
export function storableText({ redact }: Services, text: string): string {
  const trimmed = text.trim();
  if (trimmed === "") throw new MusterError("invalid", "The memory is empty.");
  if (trimmed.length <= LONGEST_MEMORY) return redact(trimmed.replace(/\r\n?/g, "\n"));
  const hint = "Split it into facts that each stand alone.";
  throw new MusterError("invalid", `The memory is longer than ${LONGEST_MEMORY} characters.`, hint);
}

const digestOf = (text: string): string => hash("sha256", text.normalize(), "base64url").slice(0, 22);

export const keyRangeOf = ({ scope_id, id }: Pick<Stored, "scope_id" | "id">): KeyRange => [
  keyOf(scope_id, id),
  keyOf(scope_id, id),
];

/** Adds the drafts that the scope does not hold yet, and says how many those were. */
export async function insertMemories(
  tx: Db,
  services: Services,
  scope: Scope,
  drafts: Draft[],
): Promise<number> {
  const defaults = {
    scope_id: scope.id,
    author: services.caller.user,
    pinned: 0,
    created_at: Date.now(),
  } as const;
  const documents: { key: number; terms: string }[] = [];
  for (const batch of batches(drafts)) {
    const random = randomBytes(ID_BYTES * batch.length);
    const rows = batch.map((draft, index) => ({
      ...defaults,
      uid: random.toString("hex", index * ID_BYTES, (index + 1) * ID_BYTES),
      ...draft,
      text: JSON.stringify(draft.text),
      digest: digestOf(draft.text),
    }));
    const added = await tx
      .insertInto("memories")
      .values(rows)
      .onConflict((row) => row.columns(["scope_id", "digest"]).doNothing())
      .returning(["id", "text"])
      .execute();
    for (const { id, text } of added)
      documents.push({ key: keyOf(scope.id, id), terms: indexTerms(JSON.parse(text)) });
  }
  await services.store.text.add(tx, "memory", documents);
  await resize(tx, scope.id, documents.length);
  return documents.length;
}

export async function memoryWithText(
  services: Services,
  scopes: Scope[],
  text: string,
): Promise<Stored | undefined> {
  return (await readMemories(services, scopes, (all) => all.where("digest", "=", digestOf(text))))[0];
}

/** Adds one memory, or gives the one in these lanes that already has its text. */
export async function addMemory(services: Services, lanes: Lanes, draft: Draft): Promise<Stored> {
  const scope = await transact(services.store.db, async (tx) => {
    const scope = await scopeFor(tx, lanes);
    await insertMemories(tx, services, scope, [draft]);
    return scope;
  });
  const memory = await memoryWithText(services, [scope], draft.text);
  if (!memory) throw changedMeanwhile();
  return draft.pinned && !memory.pinned ? changeMemory(services, memory, { pinned: 1 }) : memory;
}

const changedMeanwhile = () =>
  new MusterError("busy", "Another process changed that memory just now.", "Try again.");

/** Corrects, pins or moves a memory. Old text goes to its history. */
export function changeMemory(
  { store, caller }: Services,
  old: Stored,
  changes: { text?: string; pinned?: 0 | 1; lanes?: Lanes },
): Promise<Stored> {
  const { text = old.text, pinned = old.pinned, lanes } = changes;
  const corrected = text !== old.text;
  return transact(store.db, async (tx) => {
    const scope = lanes ? await scopeFor(tx, lanes) : old.scope;
    const fields = {
      scope_id: scope.id,
      digest: digestOf(text),
      pinned,
      revision: old.revision + Number(corrected || pinned !== old.pinned),
    };
    await refuseTwin(tx, old, fields);
    const { numUpdatedRows } = await tx
      .updateTable("memories")
      .set({ ...fields, text: JSON.stringify(text) })
      .where((row) => row.and({ id: old.id, scope_id: old.scope_id, revision: old.revision }))
      .executeTakeFirst();
    if (numUpdatedRows === 0n) throw changedMeanwhile();
    if (corrected) {
      const replaced = { replaced_by: caller.user, replaced_at: Date.now() };
      const revision = {
        memory_id: old.id,
        revision: old.revision,
        text: JSON.stringify(old.text),
        ...replaced,
      };
      await tx.insertInto("memory_revisions").values(revision).execute();
    }
    if (corrected || scope.id !== old.scope_id) {
      await store.text.remove(tx, "memory", [keyRangeOf(old)]);
      await resize(tx, old.scope_id, -1);
      await store.text.add(tx, "memory", [{ key: keyOf(scope.id, old.id), terms: indexTerms(text) }]);
      await resize(tx, scope.id, 1);
    }
    return { ...old, ...fields, text, scope };
  });
}

async function refuseTwin(tx: Db, old: Stored, { scope_id, digest }: Pick<Stored, "scope_id" | "digest">) {
  const twin = await tx
    .selectFrom("memories")
    .select("uid")
    .where((row) => row.and({ scope_id, digest }))
    .where("id", "!=", old.id)
    .executeTakeFirst();
  const hint = `\`muster memory forget ${old.uid}\` leaves just that one.`;
  if (twin)
    throw new MusterError("invalid", `The memory ${twin.uid} already says that in the same scopes.`, hint);
}
