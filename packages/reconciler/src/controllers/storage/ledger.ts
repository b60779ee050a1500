import type { Write } from "@airfield/etcd";

interface Tally {
  bytes: number;
  /** Whether `bytes` rests on a measurement. */
  exact: boolean;
  /** Written or deleted since the prefix was last read. */
  traffic: number;
}

/** The versions that were replaced within a few seconds, and so are compacted at about the same time. */
interface Slice {
  startedAt: number;
  lastRevision: number;
  bytes: Map<string, number>;
}

const sliceMs = 10_000;
/** A store that never compacts would otherwise end up refusing every tenant. */
export const longestHistoryMs = 3_600_000;
const busyBytes = 256 * 1024;

/** Each tenant's bytes in one store, kept current from the store's writes. */
export class Ledger {
  /** Every write up to this one is counted. */
  revision: number;
  private readonly tallies = new Map<string, Tally>();
  private readonly slices: Slice[] = [];

  constructor(revision: number) {
    this.revision = revision;
  }

  count(writes: readonly Write[], revision: number, now: number): void {
    this.revision = revision;
    for (const { prefix, added, replaced } of writes) {
      if (replaced) this.addHistory(prefix, replaced, now);
      const tally = this.tallies.get(prefix);
      if (tally === undefined) continue;
      tally.bytes += added - (replaced ?? 0);
      tally.traffic += added + (replaced ?? 0);
      if (replaced === undefined) tally.exact = false;
    }
  }

  /** Starts to follow a prefix, from what was last known of it. Does nothing if it is followed. */
  follow(prefix: string, known: { bytes: number; historyBytes: number }, now: number): void {
    if (this.tallies.has(prefix)) return;
    this.tallies.set(prefix, { bytes: known.bytes, exact: false, traffic: 0 });
    const unseen = known.historyBytes - this.historyOf(prefix);
    if (unseen > 0) this.addHistory(prefix, unseen, now);
  }

  keepOnly(prefixes: ReadonlySet<string>): void {
    for (const prefix of this.tallies.keys()) if (!prefixes.has(prefix)) this.tallies.delete(prefix);
  }

  read(prefix: string): { bytes: number; historyBytes: number } {
    const tally = this.tallies.get(prefix);
    if (tally) tally.traffic = 0;
    return { bytes: Math.max(0, tally?.bytes ?? 0), historyBytes: this.historyOf(prefix) };
  }

  busy(): string[] {
    return this.prefixesWhere(({ traffic }) => traffic >= busyBytes);
  }

  unmeasured(): string[] {
    return this.prefixesWhere(({ exact }) => !exact);
  }

  measureAllAgain(): void {
    for (const tally of this.tallies.values()) tally.exact = false;
  }

  /** `measure` gives the prefix's bytes at a revision. What is written meanwhile is added to that. */
  async correct(prefix: string, measure: (revision: number) => Promise<number>): Promise<void> {
    const tally = this.tallies.get(prefix);
    if (tally === undefined) return;
    // To the end of the line, so that one that cannot be read holds up no other.
    this.tallies.delete(prefix);
    this.tallies.set(prefix, tally);
    const counted = tally.bytes;
    const error = (await measure(this.revision)) - counted;
    tally.bytes += error;
    tally.traffic += Math.abs(error);
    tally.exact = true;
  }

  async forgetCompacted(isCompactedTo: (revision: number) => Promise<boolean>, now: number): Promise<void> {
    for (let oldest = this.slices[0]; oldest !== undefined; oldest = this.slices[0]) {
      const { startedAt, lastRevision } = oldest;
      if (now - startedAt < longestHistoryMs && !(await isCompactedTo(lastRevision))) return;
      // The newest slice may have grown meanwhile.
      if (oldest.lastRevision !== lastRevision) return;
      this.slices.shift();
    }
  }

  private prefixesWhere(matches: (tally: Tally) => boolean): string[] {
    return [...this.tallies].flatMap(([prefix, tally]) => (matches(tally) ? [prefix] : []));
  }

  private historyOf(prefix: string): number {
    return this.slices.reduce((sum, { bytes }) => sum + (bytes.get(prefix) ?? 0), 0);
  }

  private addHistory(prefix: string, bytes: number, now: number): void {
    let slice = this.slices.at(-1);
    if (slice === undefined || now - slice.startedAt >= sliceMs) {
      slice = { startedAt: now, lastRevision: 0, bytes: new Map() };
      this.slices.push(slice);
    }
    slice.lastRevision = this.revision;
    slice.bytes.set(prefix, (slice.bytes.get(prefix) ?? 0) + bytes);
  }
}
