import type { RegionRecord, Store } from "@airfield/db";
import { orNotFound, type Runtime } from "@airfield/domain";
import type { RegionDriver } from "./driver.ts";

/** `clusterId` is undefined when reports from the region may have been missed. */
export type RuntimeListener = (clusterId: string | undefined, regionId: string) => void;

interface Opened {
  runtime: Runtime;
  revision: number;
  closing: AbortController;
}

/** One runtime for each region, opened at its first use and again when its credentials or settings change. */
export class Runtimes {
  readonly driver: RegionDriver;
  private readonly store: Store;
  private readonly opened = new Map<string, Opened>();
  private readonly listeners = new Set<RuntimeListener>();

  constructor(store: Store, driver: RegionDriver) {
    this.store = store;
    this.driver = driver;
  }

  of(region: RegionRecord): Runtime {
    const { id, revision } = region;
    const kept = this.opened.get(id);
    // A reconcile that began before a change must not bring the old settings back.
    if (kept !== undefined && kept.revision >= revision) return kept.runtime;
    const closing = new AbortController();
    const opened = { runtime: this.driver.open(region, closing.signal), revision, closing };
    kept?.closing.abort();
    this.opened.set(id, opened);
    this.follow(id, opened);
    return opened.runtime;
  }

  async ofCluster(clusterId: string): Promise<Runtime> {
    const region = orNotFound(await this.store.regions.ofCluster(clusterId), "cluster with the id", clusterId);
    return this.of(region);
  }

  /** Passes on the reports of every runtime, also of those opened later. */
  watch(listener: RuntimeListener, signal: AbortSignal): void {
    signal.addEventListener("abort", () => this.listeners.delete(listener));
    if (this.listeners.add(listener).size === 1) for (const [id, opened] of this.opened) this.follow(id, opened);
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
    this.listeners.clear();
    this.keepOnly([]);
  }

  private follow(regionId: string, { runtime, closing }: Opened): void {
    if (this.listeners.size === 0) return;
    runtime.watch((clusterId) => {
      for (const listener of this.listeners) listener(clusterId, regionId);
    }, closing.signal);
  }
}
