import { checkLabel } from "../core/options.ts";

const MADE_NAME_LENGTH = 40;

/** Case and Unicode form do not make a second session. */
export const nameKey = (name: string): string =>
  name.trim().normalize("NFKC").toUpperCase().toLowerCase().normalize("NFKC");

export function checkedName(name: string): string {
  checkLabel("session's name", name);
  return name.trim().normalize();
}

/** A name made from the first words of `text`, which must already be redacted. */
export function nameFrom(text: string): string {
  const start = text.slice(0, 500).toLowerCase().normalize();
  const words = start.replace(/['’]/g, "").match(/[\p{L}\p{N}\p{M}]+/gu) ?? ["session"];
  const name = [...words.slice(0, 5).join("-")].slice(0, MADE_NAME_LENGTH).join("");
  return name.replace(/-$/, "");
}

/** The names that `typed` may have been meant as, closest first. */
export function nearNames(typed: string, names: string[]): string[] {
  const wanted = nameKey(typed).slice(0, 200);
  const slack = Math.max(2, Math.floor(wanted.length / 3));
  return names
    .map((name) => ({ name, distance: nameKey(name).includes(wanted) ? 1 : distance(wanted, nameKey(name)) }))
    .filter(({ distance }) => distance <= slack)
    .sort((a, b) => a.distance - b.distance)
    .slice(0, 5)
    .map(({ name }) => name);
}

/** Levenshtein's: the fewest single-character edits from `a` to `b`. */
function distance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const [diagonal = 0, above = 0] = [row[j], row[j + 1]];
      next.push(Math.min(diagonal + Number(a[i] !== b[j]), above + 1, (next[j] ?? 0) + 1));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}
