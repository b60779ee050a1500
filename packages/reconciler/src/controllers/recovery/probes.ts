import { probeIdentity } from "@airfield/controlplane";
import { errorMessage, type JsonObject } from "@airfield/domain";
import type { TenantApi } from "@airfield/k8s";
import { matches, type Webhook } from "../../tenant/webhooks.ts";

interface Probe {
  group: string;
  resource: string;
  namespace?: string;
  spec?: JsonObject;
}

// Kubelets give their own writes as long, so a slower webhook is as good as dead to them.
const patienceSeconds = 10;

const probes: readonly Probe[] = [
  { group: "", resource: "configmaps", namespace: "default" },
  { group: "", resource: "secrets", namespace: "kube-system" },
  { group: "", resource: "nodes" },
  { group: "", resource: "pods", namespace: "default", spec: { containers: [{ name: "probe", image: "probe" }] } },
  { group: "coordination.k8s.io", resource: "leases", namespace: "kube-node-lease" },
];

async function failingWebhook(tenant: TenantApi, { group, resource, namespace, spec }: Probe): Promise<string[]> {
  const root = group === "" ? "/api/v1" : `/apis/${group}/v1`;
  try {
    await tenant.text({
      method: "POST",
      path: `${root}${namespace ? `/namespaces/${namespace}` : ""}/${resource}`,
      query: { dryRun: "All", timeout: `${patienceSeconds}s` },
      headers: { "impersonate-user": probeIdentity.user, "impersonate-group": probeIdentity.group },
      body: { metadata: { generateName: "airfield-probe-" }, ...(spec && { spec }) },
      timeoutMs: (patienceSeconds + 5) * 1000,
    });
    return [];
  } catch (error) {
    return /^Internal error occurred: failed calling webhook "([^"]+)"/.exec(errorMessage(error))?.slice(1) ?? [];
  }
}

/** Has the API server call the webhooks, by dry runs that store nothing. Gives those that it names as failing. */
export async function provokeCalls(tenant: TenantApi, webhooks: readonly Webhook[]): Promise<string[]> {
  const useful = probes.filter(({ group, resource }) =>
    webhooks.some((webhook) => matches(webhook, "CREATE", group, resource)),
  );
  return (await Promise.all(useful.map((probe) => failingWebhook(tenant, probe)))).flat();
}
