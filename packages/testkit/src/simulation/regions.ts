import { errorMessage, localRegionId, type RegionHealth } from "@airfield/domain";
import type { RegionDriver, RegionTarget } from "@airfield/reconciler";
import { MemoryRuntime, type MemoryRuntimeOptions } from "./runtime.ts";

/** A memory runtime for each region's name. Any but `local` gives each cluster an endpoint, as Kubernetes does. */
export class MemoryRegions implements RegionDriver {
  readonly runtimes = new Map<string, MemoryRuntime>();
  private readonly options: Omit<MemoryRuntimeOptions, "address">;

  constructor(options: Omit<MemoryRuntimeOptions, "address">) {
    this.options = options;
  }

  open({ name }: Pick<RegionTarget, "name">): MemoryRuntime {
    const address = `127.0.0.${this.runtimes.size + 1}`;
    const ownEndpoints = name !== localRegionId;
    const runtime = this.runtimes.get(name) ?? new MemoryRuntime({ ...this.options, address, ownEndpoints });
    this.runtimes.set(name, runtime);
    return runtime;
  }

  async inspect(region: RegionTarget): Promise<Partial<RegionHealth>> {
    if (region.options === null) return {};
    const server = `https://${region.name}.invalid`;
    return this.open(region)
      .list()
      .then(
        () => ({ cause: null, server, version: "v1.34.0", warnings: [], identity: region.name }),
        (error: unknown) => ({ cause: { code: "Unreachable", detail: errorMessage(error) }, server }),
      );
  }
}
