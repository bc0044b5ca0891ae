import type { FileChanges, FileDiff } from "../index.ts";
import { diffCard } from "./diff-card.ts";

/** A turn that changes thousands of files must not bury its reply. */
const MOST_CARDS = 20;
const CARD_LINES = 14;

/** Makes a card for each file as one turn changes it, out of the hunks that no earlier card has shown. */
export class ChangedFiles {
  private readonly waiting = new Set<string>();
  private readonly shown = new Set<string>();
  private left = MOST_CARDS;

  constructor(
    private readonly changes: FileChanges,
    private readonly session: string,
    private readonly turn: number,
  ) {}

  note(path: string): void {
    if (this.waiting.size < this.left) this.waiting.add(path);
  }

  /** The cards for the files noted since the last call. */
  async cards(width: number): Promise<string[]> {
    const paths = [...this.waiting];
    this.waiting.clear();
    if (paths.length === 0) return [];
    // A card is a courtesy: the turn goes on without it, and its summary still counts the file.
    const diffs = await this.changes.diffs(this.session, { turn: this.turn, paths }).catch(() => []);
    const news = diffs.flatMap((diff) => this.newIn(diff));
    this.left -= news.length;
    return news.flatMap((diff) => diffCard(diff, width, CARD_LINES));
  }

  private newIn(diff: FileDiff): FileDiff[] {
    const keyOf = (hunk: string) => [diff.path, diff.change, ...(hunk.match(/^[-+].*/gm) ?? [])].join("\n");
    const hunks = diff.text.split(/^(?=@@)/m).filter((hunk) => !this.shown.has(keyOf(hunk)));
    for (const hunk of hunks) this.shown.add(keyOf(hunk));
    return hunks.length > 0 ? [{ ...diff, text: hunks.join("") }] : [];
  }
}
