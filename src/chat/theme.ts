import type { MarkdownTheme, SelectListTheme } from "@earendil-works/pi-tui";
import { stdout } from "../cli/output.ts";

// Only the terminal's own palette is used, so the chat suits a light theme as well as a dark one.
const styled = (style: Parameters<typeof stdout.style>[0]) => (text: string) => stdout.style(style, text);

export const bold = styled("bold");
export const dim = styled("dim");
export const accent = styled("cyan");
export const good = styled("green");
export const bad = styled("red");
export const warning = styled("yellow");

export const LIST_THEME: SelectListTheme = {
  selectedPrefix: accent,
  selectedText: accent,
  description: dim,
  scrollInfo: dim,
  noMatch: () => dim("  Nothing matches."),
};

export const MARKDOWN_THEME: MarkdownTheme = {
  heading: bold,
  bold,
  italic: styled("italic"),
  underline: styled("underline"),
  strikethrough: styled("strikethrough"),
  code: accent,
  codeBlock: (text) => text,
  codeBlockBorder: dim,
  codeBlockIndent: "",
  quote: dim,
  quoteBorder: dim,
  hr: dim,
  listBullet: dim,
  link: accent,
  linkUrl: accent,
  // A model's link is never made clickable: its address shows as text, so that it cannot pose as another.
  resolveLink: () => undefined,
};
