import { styleText } from "node:util";

type Style = Parameters<typeof styleText>[0];

/** C0 and C1 controls other than tab and line feed, and the controls that reorder text. */
const CONTROLS = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Text from a model, a tool or a file, with nothing left in it that a terminal would obey. */
export const plain = (text: string): string =>
  text.replace(CONTROLS, (control) => (control === "\r" ? "" : escaped(control)));

/** The start of `text` on one line, at most `length` characters long. */
export function oneLine(text: string, length = 80): string {
  const line = [
    ...plain(text.trimStart().slice(0, length * 8))
      .replace(/\s+/g, " ")
      .trimEnd(),
  ];
  return line.length > length ? `${line.slice(0, length - 1).join("")}…` : line.join("");
}

/** Results go to stdout, notices and progress to stderr. Only a terminal gets colour. */
class Output {
  constructor(private readonly stream: NodeJS.WriteStream) {}

  get isTerminal(): boolean {
    return this.stream.isTTY === true;
  }

  get columns(): number {
    return this.stream.columns || 80;
  }

  style(style: Style, text: string): string {
    const coloured = this.isTerminal && !process.env.NO_COLOR && process.env.TERM !== "dumb";
    return coloured ? styleText(style, text, { validateStream: false }) : text;
  }

  write(data: string | Uint8Array): void {
    this.stream.write(data);
  }

  line(text = ""): void {
    this.write(`${text}\n`);
  }

  /** One line of JSON. The escapes also cover what JSON allows raw but terminals and line readers act on. */
  json(value: unknown): void {
    this.line(JSON.stringify(value).replace(/[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g, escaped));
  }
}

export const stdout = new Output(process.stdout);
export const stderr = new Output(process.stderr);

export const notice = (text: string): void => stderr.line(stderr.style("dim", plain(text)));

/** How long ago an ISO time was: "now", "5m ago", "3d ago". */
export function ago(time: string | number): string {
  const minutes = Math.floor((Date.now() - new Date(time).getTime()) / 60_000);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes}m ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / (24 * 60))}d ago`;
}
