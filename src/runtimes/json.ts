import { parseJson } from "../core/parse-json.ts";

/** Tolerant reading of another program's JSON: a field of the wrong type reads as absent. */
export type JsonObject = Record<string, unknown>;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const objectOf = (value: unknown): JsonObject => (isObject(value) ? value : {});

export const objectsOf = (value: unknown): JsonObject[] =>
  Array.isArray(value) ? value.filter(isObject) : [];

export const stringOf = (value: unknown): string | undefined =>
  typeof value === "string" ? value : undefined;

/** Any value, for a message. `String` would throw on an object that has a field named `toString`. */
export const shown = (value: unknown): string => stringOf(value) ?? JSON.stringify(value ?? null);

/** A count, such as of tokens. Anything else reads as 0. */
export const countOf = (value: unknown): number =>
  typeof value === "number" && Number.isSafeInteger(value) && value > 0 ? value : 0;

/** `null` when `text` is not a JSON object. */
export function parseObject(text: string): JsonObject | null {
  try {
    const value = parseJson(text);
    return isObject(value) ? value : null;
  } catch {
    return null;
  }
}
