import { MusterError } from "../index.ts";

export type Query = Partial<Record<string, string>>;

/** Every view lies directly under the token, so a relative link keeps it. */
export function link(view: string, query: Record<string, string | number | undefined> = {}): string {
  const given = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value) given.set(name, String(value));
  return given.size > 0 ? `./${view}?${given}` : `./${view}`;
}

export const turnLink = (session: string, turn?: number): string => link("session", { session, turn });

export function numberIn(query: Query, name: string): number | undefined {
  const text = query[name];
  if (!text) return undefined;
  if (/^0*[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new MusterError("invalid", `"${name}" must be a whole number from 1 up.`);
}
