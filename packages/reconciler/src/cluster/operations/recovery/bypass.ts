import { bypassName } from "@airfield/controlplane";
import { type JsonObject, sameJson } from "@airfield/domain";
import type { TenantApi } from "@airfield/k8s";
import type { Webhook, WebhookConfiguration } from "../../../tenant/webhooks.ts";

export function hasBypass({ matchConditions = [] }: Webhook): boolean {
  return matchConditions.some(({ name }) => name === bypassName);
}

function withBypass({ matchConditions = [], ...webhook }: Webhook, bypass: JsonObject | undefined): Webhook {
  const conditions = [...matchConditions.filter(({ name }) => name !== bypassName), ...(bypass ? [bypass] : [])];
  return conditions.length === 0 ? webhook : { ...webhook, matchConditions: conditions };
}

/**
 * The write that leaves each webhook with the bypass that `wanted` gives it, or undefined when none is needed.
 * The bypass is found by its name, so no copy of the original is kept that a crash could lose or an edit outdate.
 */
export function setBypass(
  tenant: TenantApi,
  { apiVersion, kind, metadata: { name, resourceVersion }, webhooks: before = [] }: WebhookConfiguration,
  wanted: (webhook: Webhook) => JsonObject | undefined,
): (() => Promise<unknown>) | undefined {
  const webhooks = before.map((webhook) => withBypass(webhook, wanted(webhook)));
  if (sameJson(webhooks, before)) return undefined;
  // With the resource version, an edit that came in between is a conflict and is not overwritten.
  return () => tenant.patch({ apiVersion, kind, name }, "merge", { metadata: { resourceVersion }, webhooks });
}
