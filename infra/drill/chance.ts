import { createHash } from "node:crypto";

/** Choices that follow from a seed and a name alone, so that one stream's pace does not change another's. */
export class Chance {
  private readonly stream: string;
  private count = 0;

  constructor(seed: number, name: string) {
    this.stream = `${seed} ${name}`;
  }

  between(least: number, most: number): number {
    const fraction =
      createHash("sha256")
        .update(`${this.stream} ${this.count++}`)
        .digest()
        .readUInt32BE() /
      2 ** 32;
    return least + Math.floor(fraction * (most - least + 1));
  }

  oneIn(count: number): boolean {
    return this.between(1, count) === 1;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)] as Item;
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const ranked = items.map((item) => ({ item, rank: this.between(0, 2 ** 30) }));
    return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
  }
}
