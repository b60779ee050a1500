import { type InTurn, turns } from "@airfield/domain";

/** Work that takes turns within this process, in one line for each name. */
export class Lines {
  private readonly lines = new Map<string, { inTurn: InTurn; length: number }>();
  private readonly atOnce: number;

  constructor(atOnce = 1) {
    this.atOnce = atOnce;
  }

  join<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    const line = this.lines.get(name) ?? { inTurn: turns(this.atOnce), length: 0 };
    this.lines.set(name, line);
    line.length += 1;
    return line.inTurn(work).finally(() => --line.length === 0 && this.lines.delete(name));
  }
}
