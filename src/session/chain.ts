import { hash, randomBytes } from "node:crypto";
import type { Recorded, SessionEvent } from "../core/events.ts";

/** An event as the store holds it. */
export interface Link {
  seq: number;
  turn: number;
  type: SessionEvent["type"];
  at: number;
  salt: string | null;
  payload: string | null;
  digest: string;
  hash: string;
}

/** The salt keeps an erased payload from being guessed from its digest. */
export const digestOf = (salt: string, payload: string): string => hash("sha256", salt + payload);

export function hashOf(
  previous: string,
  link: Pick<Link, "seq" | "turn" | "type" | "at" | "digest">,
): string {
  return hash("sha256", [previous, link.seq, link.turn, link.type, link.at, link.digest].join("\n"));
}

/** Links `events` on to the chain that ends in the hash `head`, which is empty for a new chain. */
export function extendChain(head: string, events: Recorded[]): Link[] {
  const salts = randomBytes(16 * events.length);
  let previous = head;
  return events.map((event, index) => {
    const link = linkOf(previous, event, salts.toString("hex", 16 * index, 16 * (index + 1)));
    previous = link.hash;
    return link;
  });
}

export function linkOf(previous: string, { seq, turn, type, at, ...fields }: Recorded, salt: string): Link {
  const payload = JSON.stringify(fields);
  const digest = digestOf(salt, payload);
  return {
    seq,
    turn,
    type,
    at,
    salt,
    payload,
    digest,
    hash: hashOf(previous, { seq, turn, type, at, digest }),
  };
}

/** The same event after another predecessor. */
export const relinked = (previous: string, link: Link): Link => ({ ...link, hash: hashOf(previous, link) });
