import type { OutageReason } from "@airfield/domain";
import { KubernetesError, type TenantApi } from "@airfield/k8s";
import type { ReconcilerServices } from "../../ports.ts";
import { openTenant } from "../../tenant/open.ts";

export type ProbeResult = "serving" | OutageReason | undefined;

/** Two tries fit into one interval. A connection outlasts it, since a handshake costs more than the probe. */
const limits = { timeoutMs: 3500, idleMs: 30_000 };

/** Asks as the platform, which no RBAC rule can shut out, and through the router, as a client does. */
export class Prober {
  private readonly services: ReconcilerServices;
  private readonly clients = new Map<string, TenantApi>();

  constructor(services: ReconcilerServices) {
    this.services = services;
  }

  /** A kept client may have a replaced server or a retired certificate, so only a new one's failure counts. */
  async probe(clusterId: string): Promise<ProbeResult> {
    const wasKept = this.clients.has(clusterId);
    const first = await this.ask(clusterId);
    return first === "serving" || !wasKept ? first : this.ask(clusterId);
  }

  keepOnly(clusterIds: ReadonlySet<string>): void {
    for (const id of this.clients.keys()) if (!clusterIds.has(id)) this.close(id);
  }

  /** Undefined when the fault is this worker's, and says nothing about the cluster. */
  private async ask(id: string): Promise<ProbeResult> {
    try {
      const client = this.clients.get(id) ?? (await openTenant(this.services, { id }, limits));
      this.clients.set(id, client);
      // The other checks of readiness can fail, through a tenant's webhook for one, while requests are served.
      await client.text({ path: "/readyz/etcd" });
      return "serving";
    } catch (error) {
      this.close(id);
      if (error instanceof KubernetesError) return error.status === 500 ? "DatastoreDown" : "Unreachable";
      this.services.log.debug({ error, clusterId: id }, "a cluster could not be probed");
      return undefined;
    }
  }

  private close(id: string): void {
    void this.clients.get(id)?.close();
    this.clients.delete(id);
  }
}
