import type { RegionRecord, Store } from "@airfield/db";
import { notFound, type Runtime } from "@airfield/domain";

/** `clusterId` is undefined when reports from the region may have been missed. */
export type RuntimeListener = (clusterId: string | undefined, regionId: string) => void;

/** Makes the region's runtime without any I/O. What it holds open ends with `signal`. */
export type OpenRuntime = (region: RegionRecord, signal: AbortSignal) => Runtime;

interface Opened {
  runtime: Runtime;
  revision: number;
  closing: AbortController;
}

/** One runtime for each region, opened at its first use and again when its credentials or options change. */
export class Runtimes {
  private readonly store: Store;
  private readonly open: OpenRuntime;
  private readonly opened = new Map<string, Opened>();
  private listener: RuntimeListener | undefined;

  constructor(store: Store, open: OpenRuntime) {
    this.store = store;
    this.open = open;
  }

  of(region: RegionRecord): Runtime {
    const kept = this.opened.get(region.id);
    // A pass that began before a change must not bring the old settings back.
    if (kept !== undefined && kept.revision >= region.revision) return kept.runtime;
    const closing = new AbortController();
    const opened = { runtime: this.open(region, closing.signal), revision: region.revision, closing };
    kept?.closing.abort();
    this.opened.set(region.id, opened);
    this.follow(region.id, opened);
    return opened.runtime;
  }

  async ofCluster(clusterId: string): Promise<Runtime> {
    const region = await this.store.regions.ofCluster(clusterId);
    if (region === undefined) throw notFound("cluster with the id", clusterId);
    return this.of(region);
  }

  /** Passes on the reports of every runtime, also of those opened later. */
  watch(listener: RuntimeListener): void {
    this.listener = listener;
    for (const [id, opened] of this.opened) this.follow(id, opened);
  }

  /** Closes the runtime of every other region. */
  keepOnly(regionIds: readonly string[]): void {
    for (const [id, { closing }] of this.opened) {
      if (regionIds.includes(id)) continue;
      closing.abort();
      this.opened.delete(id);
    }
  }

  close(): void {
    this.listener = undefined;
    this.keepOnly([]);
  }

  private follow(regionId: string, { runtime, closing }: Opened): void {
    if (this.listener) runtime.watch((clusterId) => this.listener?.(clusterId, regionId), closing.signal);
  }
}
