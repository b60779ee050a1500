import { probeIdentity } from "@airfield/controlplane";
import { errorMessage, type JsonObject } from "@airfield/domain";
import { KubernetesError, type TenantApi } from "@airfield/k8s";
import { matches, type Webhook } from "./webhooks.ts";

interface Probe {
  group: string;
  resource: string;
  namespace?: string;
  spec?: JsonObject;
}

// Kubelets give their own writes as long, so a slower webhook is as good as dead to them.
const patienceSeconds = 10;
const bypassSeconds = 3;

const probes: readonly Probe[] = [
  { group: "", resource: "configmaps", namespace: "default" },
  { group: "", resource: "secrets", namespace: "kube-system" },
  { group: "", resource: "nodes" },
  { group: "", resource: "pods", namespace: "default", spec: { containers: [{ name: "probe", image: "probe" }] } },
  { group: "coordination.k8s.io", resource: "leases", namespace: "kube-node-lease" },
];

function dryRun(
  tenant: TenantApi,
  { group, resource, namespace, spec }: Probe,
  seconds: number,
  headers = {},
): Promise<string> {
  const root = group === "" ? "/api/v1" : `/apis/${group}/v1`;
  return tenant.text({
    method: "POST",
    path: `${root}${namespace ? `/namespaces/${namespace}` : ""}/${resource}`,
    query: { dryRun: "All", timeout: `${seconds}s` },
    headers,
    body: { metadata: { generateName: "airfield-probe-" }, ...(spec && { spec }) },
    timeoutMs: (seconds + 5) * 1000,
  });
}

function failingWebhook(error: unknown): string[] {
  return /^Internal error occurred: failed calling webhook "([^"]+)"/.exec(errorMessage(error))?.slice(1) ?? [];
}

function probesFor(webhooks: readonly Webhook[]): Probe[] {
  return probes.filter(({ group, resource }) =>
    webhooks.some((webhook) => matches(webhook, "CREATE", group, resource)),
  );
}

/** Has the API server call the webhooks, by dry runs that store nothing. Gives those that it names as failing. */
export async function provokeCalls(tenant: TenantApi, webhooks: readonly Webhook[]): Promise<string[]> {
  const headers = { "impersonate-user": probeIdentity.user, "impersonate-group": probeIdentity.group };
  const calls = probesFor(webhooks).map((probe) =>
    dryRun(tenant, probe, patienceSeconds, headers).then(() => [], failingWebhook),
  );
  return (await Promise.all(calls)).flat();
}

/** Whether one of them still fails or holds up a write of the platform's own, which every bypass lets past. */
export async function isCalledForPlatform(tenant: TenantApi, webhooks: readonly Webhook[]): Promise<boolean> {
  const isInTheWay = (error: unknown): boolean =>
    (error instanceof KubernetesError && [0, 504].includes(error.status)) ||
    webhooks.some(({ name }) => failingWebhook(error).includes(name));
  const calls = probesFor(webhooks).map((probe) => dryRun(tenant, probe, bypassSeconds).then(() => false, isInTheWay));
  return (await Promise.all(calls)).includes(true);
}
