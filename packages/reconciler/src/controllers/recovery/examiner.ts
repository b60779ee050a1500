import type { Diagnosis, WebhookHealth } from "@airfield/domain";
import type { TenantApi } from "@airfield/k8s";
import { hasBypass, setBypass } from "../../cluster/operations/recovery/bypass.ts";
import type { ReconcilerServices } from "../../ports.ts";
import { backendOf, unavailableApiServices } from "../../tenant/webhook-backends.ts";
import { provokeCalls } from "../../tenant/webhook-probes.ts";
import { concernsNodes, describeRules, readConfigurations, type WebhookConfiguration } from "../../tenant/webhooks.ts";
import { type CallCounts, callsBetween, readCallCounts } from "./calls.ts";

type Verdict = Pick<WebhookHealth, "state" | "cause">;

const answering: Verdict = { state: "answering", cause: "" };
const unknown: Verdict = { state: "unknown", cause: "" };
const callsFail: Verdict = { state: "unreachable", cause: "The API server's calls to it fail or time out." };

function judge(
  backend: { fault?: string } | undefined,
  calls: "answered" | "failed" | undefined,
  earlier?: Verdict,
): Verdict {
  if (backend?.fault !== undefined) return { state: "unreachable", cause: backend.fault };
  if (calls === "answered") return answering;
  if (calls === "failed" || earlier?.cause === callsFail.cause) return callsFail;
  return backend !== undefined || earlier?.state === "answering" ? answering : unknown;
}

/** Judges a cluster's webhooks and aggregated APIs through its own API server: the worker dials nothing that a tenant names. */
export function examinerOf(
  { store }: ReconcilerServices,
  clusterId: string,
): (tenant: TenantApi) => Promise<Diagnosis> {
  /** From the check before, so that the tenant's own traffic counts too. */
  let counts: CallCounts | undefined;

  /** A copy that the tenant saved during a window, and applied later, would keep that window open for good. */
  async function removeStrayBypasses(tenant: TenantApi, configurations: WebhookConfiguration[]): Promise<void> {
    const marked = configurations.filter(({ webhooks = [] }) => webhooks.some(hasBypass));
    if (marked.length === 0 || (await store.recoveryWindows.active(clusterId))) return;
    for (const configuration of marked) await setBypass(tenant, configuration, () => undefined)?.();
  }

  async function judgeWebhooks(tenant: TenantApi, configurations: WebhookConfiguration[]): Promise<WebhookHealth[]> {
    const all = configurations.flatMap(({ kind, metadata, webhooks = [] }) =>
      webhooks.map((webhook) => ({ kind, configuration: metadata.name, webhook })),
    );
    if (all.length === 0) return [];
    const before = counts ?? (await readCallCounts(tenant));
    const named = await provokeCalls(
      tenant,
      all.map(({ webhook }) => webhook),
    );
    const after = await readCallCounts(tenant);
    counts = after;
    const stored = (await store.diagnoses.get(clusterId)).webhooks;

    const judged: WebhookHealth[] = [];
    for (const { kind, configuration, webhook } of all) {
      const { name } = webhook;
      const earlier = stored.find(
        (each) => each.kind === kind && each.configuration === configuration && each.name === name,
      );
      const calls = named.includes(name) ? "failed" : callsBetween(before, after, name);
      judged.push({
        kind,
        configuration,
        name,
        ...judge(await backendOf(tenant, webhook), calls, earlier),
        failsClosed: webhook.failurePolicy === "Fail",
        blocks: describeRules(webhook),
        concernsNodes: concernsNodes(webhook),
      });
    }
    return judged;
  }

  return async (tenant) => {
    const configurations = await readConfigurations(tenant);
    await removeStrayBypasses(tenant, configurations);
    const webhooks = await judgeWebhooks(tenant, configurations);
    return { webhooks, apiServices: await unavailableApiServices(tenant) };
  };
}
