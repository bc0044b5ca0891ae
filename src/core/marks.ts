/**
 * Whatever Muster puts into a thread is wrapped in a `<muster-KIND>` block. The model can tell it from the
 * user's words, and reading the runtime's transcript back can leave it out.
 */
export function mark(kind: string, text: string): string {
  const inert = text.replace(/<(?=\s*(?:\/\s*)?muster-)/gi, "&lt;");
  return `<muster-${kind}>\n${inert}\n</muster-${kind}>`;
}

const LEADING_BLOCKS = /^(?:\s*<muster-([a-z]+)>\n[\s\S]*?\n<\/muster-\1>)+\s*/;

/** `text` without the blocks that Muster put before it. */
export const withoutMarked = (text: string): string => text.replace(LEADING_BLOCKS, "");
