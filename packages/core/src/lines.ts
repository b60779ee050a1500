/** Work that takes turns within this process, in one line for each name. */
export class Lines {
  private readonly lasts = new Map<string, Promise<unknown>>();

  join<Result>(line: string, work: () => Promise<Result>): Promise<Result> {
    const result = (this.lasts.get(line) ?? Promise.resolve()).then(work, work);
    this.lasts.set(line, result);
    return result.finally(() => this.lasts.get(line) === result && this.lasts.delete(line));
  }
}
