import { hash } from "node:crypto";

export const FORMAT = "muster-session";
export const VERSION = 1;

export interface Totals {
  events: number;
  erased: number;
  head: string;
}

/** The last line. Its digest covers what the chain does not: the first line, and how many events are erased. */
export function closingFor(header: unknown, { events, erased, head }: Totals) {
  const digest = hash("sha256", [JSON.stringify(header), events, erased, head].join("\n"));
  return { type: "end", events, erased, head, digest };
}
