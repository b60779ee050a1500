import { appendFileSync, existsSync, readFileSync } from "node:fs";

/** The names of removed groups, one to a line in a single file. */
export class Tombstones {
  readonly #path: string;
  readonly #names: Set<string>;

  constructor(path: string) {
    this.#path = path;
    const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n") : [];
    // A line cut short by a power cut lacks its ending, and could otherwise spell another group's name.
    this.#names = new Set(lines.filter((line) => line.endsWith(";")).map((line) => line.slice(0, -1)));
  }

  has(name: string): boolean {
    return this.#names.has(name);
  }

  add(name: string): void {
    if (this.has(name)) return;
    appendFileSync(this.#path, `\n${name};`, { mode: 0o600, flush: true });
    this.#names.add(name);
  }
}
