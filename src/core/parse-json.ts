/** Far past any real use, and far short of where `JSON.stringify` or any other recursion runs out of stack. */
export const DEEPEST_JSON = 200;

export const TOO_DEEP = "[nested too deeply]";

/** `JSON.parse` for text from outside. Whatever lies below `DEEPEST_JSON` levels reads as `TOO_DEEP`. */
export function parseJson(text: string): unknown {
  const value: unknown = JSON.parse(text);
  if (text.length > 2 * DEEPEST_JSON && isContainer(value)) prune(value, DEEPEST_JSON);
  return value;
}

const isContainer = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;

function prune(container: Record<string, unknown>, levels: number): void {
  for (const key in container) {
    const value = container[key];
    if (!isContainer(value)) continue;
    if (levels > 1) prune(value, levels - 1);
    else container[key] = TOO_DEEP;
  }
}
