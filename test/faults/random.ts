import { hash } from "node:crypto";

/** The same seed makes the same choices. */
export class Random {
  #drawn = 0;

  constructor(readonly seed: string) {}

  below(limit: number) {
    return Number.parseInt(hash("sha256", `${this.seed}:${this.#drawn++}`).slice(0, 12), 16) % limit;
  }

  pick<Item>(items: Item[]) {
    return items[this.below(items.length)];
  }

  /** Each key of `weights` as often as its weight, in a random order. */
  deck(weights: Record<string, number>) {
    const cards = Object.entries(weights).flatMap(([key, weight]) => Array<string>(weight).fill(key));
    return Array.from({ length: cards.length }, () => cards.splice(this.below(cards.length), 1)[0]);
  }
}
