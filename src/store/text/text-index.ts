import type { Kysely } from "kysely";
import type { Schema } from "../schema.ts";

/**
 * What is indexed. Each document is an item in a group, and a caller sees all of a group or none of it:
 * a memory in its scope, or an event in its session.
 */
export type Corpus = "memory" | "event";

/** A document's key holds its group above this many bits of item, so the index needs no join to filter. */
export const ITEM_BITS = 28;
const GROUP_SPAN = 2 ** ITEM_BITS;

export const keyOf = (group: number, item: number): number => group * GROUP_SPAN + item;
export const groupOf = (key: number): number => Math.floor(key / GROUP_SPAN);
export const itemOf = (key: number): number => key % GROUP_SPAN;

/** The keys from the first to the second, both included. */
export type KeyRange = [from: number, to: number];

export const keysOfGroup = (group: number): KeyRange => [keyOf(group, 0), keyOf(group + 1, 0) - 1];

/** Documents with every term of `all` and, if it has any, one of `any`. With no terms, every document. */
export interface Filter {
  all: string[];
  any: string[];
  limit: number;
}

type Db = Kysely<Schema>;

/**
 * The part of search that differs between databases: which documents hold which terms. Terms are made and
 * results are ranked outside it, so every database gives the same answers.
 */
export interface TextIndex {
  /** `terms` come from `indexTerms`. */
  add(tx: Db, corpus: Corpus, documents: { key: number; terms: string }[]): Promise<void>;
  /** Leaves no trace of the documents' terms in the index. */
  remove(tx: Db, corpus: Corpus, ranges: KeyRange[]): Promise<void>;
  /** For each filter, the highest keys that it matches within `groups`, highest first. */
  find(db: Db, corpus: Corpus, groups: number[], filters: Filter[]): Promise<number[][]>;
  /** Clears what committed deletions have left in the database's files. Call it outside a transaction. */
  scrub(db: Db): Promise<void>;
}
