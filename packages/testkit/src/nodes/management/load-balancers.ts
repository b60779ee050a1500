import { setTimeout as sleep } from "node:timers/promises";
import type { JsonObject } from "@airfield/domain";
import { refOf, type TenantApi } from "@airfield/k8s";
import { managementRanges } from "./control-plane.ts";

/** Does a cloud provider's part: gives each LoadBalancer Service an address, which kube-proxy then serves. */
export async function serveLoadBalancers(api: TenantApi, signal: AbortSignal): Promise<void> {
  let given = 0;
  async function assign(service: JsonObject): Promise<void> {
    const { spec, status } = service as { spec?: JsonObject; status?: { loadBalancer?: JsonObject } };
    if (spec?.type !== "LoadBalancer" || status?.loadBalancer?.ingress) return;
    const { namespace, name } = refOf(service);
    given += 1;
    await api.text({
      method: "PATCH",
      path: `/api/v1/namespaces/${namespace}/services/${name}/status`,
      headers: { "content-type": "application/merge-patch+json" },
      body: { status: { loadBalancer: { ingress: [{ ip: managementRanges.balancers.replace("0/24", `${given}`) }] } } },
    });
  }
  while (!signal.aborted) {
    try {
      for await (const { type, object } of await api.watch({ apiVersion: "v1", kind: "Service" })) {
        if (type !== "DELETED") await assign(object);
      }
    } catch {
      // Tests take the API server away.
      api.forgetKinds();
      await sleep(200);
    }
  }
}
