import type { UnavailableApiService } from "@airfield/domain";
import type { TenantApi } from "@airfield/k8s";
import { entriesOf, fieldsOf } from "./read-nodes.ts";
import type { Webhook } from "./webhooks.ts";

// A webhook may name a Service that could never exist, and such a name must not reach a path or a selector.
const label = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;

export function serviceOf({ clientConfig: { service } }: Webhook): { namespace: string; name: string } | undefined {
  return service && label.test(service.namespace) && label.test(service.name) ? service : undefined;
}

/** Whether pods stand behind a webhook, or why none do. Undefined when its address leads out of the cluster. */
export async function backendOf(tenant: TenantApi, webhook: Webhook): Promise<{ fault?: string } | undefined> {
  if (webhook.clientConfig.service === undefined) return undefined;
  const target = serviceOf(webhook);
  if (target === undefined) return { fault: "It names a Service that cannot exist." };
  const { namespace, name } = target;
  const service = await tenant.read({ apiVersion: "v1", kind: "Service", namespace, name });
  if (service === undefined) return { fault: `Its Service ${namespace}/${name} does not exist.` };
  if (fieldsOf(service.spec).type === "ExternalName") return undefined;
  const slices = await tenant.list(
    { apiVersion: "discovery.k8s.io/v1", kind: "EndpointSlice", namespace },
    { labelSelector: `kubernetes.io/service-name=${name}` },
  );
  const ready = slices
    .flatMap(({ endpoints }) => entriesOf(endpoints))
    .some(({ conditions }) => fieldsOf(conditions).ready !== false);
  return ready ? {} : { fault: `Its Service ${namespace}/${name} has no ready endpoint.` };
}

const causes: Record<string, string> = {
  ServiceNotFound: "Its Service does not exist.",
  EndpointsNotFound: "Its Service has no ready endpoint.",
  MissingEndpoints: "Its Service has no ready endpoint.",
  ServicePortError: "Its Service lacks the port.",
};

export async function unavailableApiServices(tenant: TenantApi): Promise<UnavailableApiService[]> {
  const all = await tenant.list({ apiVersion: "apiregistration.k8s.io/v1", kind: "APIService" });
  return all.flatMap(({ metadata, spec, status }) => {
    const { service, group, version } = fieldsOf(spec);
    const available = entriesOf(fieldsOf(status).conditions).find(({ type }) => type === "Available");
    // One with no verdict counts as well: the API server's note of it may be what a webhook holds up.
    if (!service || available?.status === "True") return [];
    return {
      name: String(fieldsOf(metadata).name),
      // The condition's own message has ports and addresses that change with each try.
      cause: causes[String(available?.reason)] ?? "The API server gets no answer from it.",
      blocks: `requests to ${group}/${version}, complete discovery, and the deletion of namespaces`,
    };
  });
}
