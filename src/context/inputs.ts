/** The strings in a tool's input, however deep, whose key matches. Runtimes spell a field in several ways. */
export function stringsIn(input: unknown, key = /^/): string[] {
  if (typeof input !== "object" || input === null) return [];
  return Object.entries(input).flatMap(([name, value]) =>
    typeof value === "string" && key.test(name) ? [value] : stringsIn(value, key),
  );
}
