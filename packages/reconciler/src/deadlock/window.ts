import { bypassCondition } from "@airfield/controlplane";
import type { RecoveryWindowRecord } from "@airfield/db";
import { errorMessage, type JsonObject, sameJson, systemActor, windowEndingTitles } from "@airfield/domain";
import type { TenantApi } from "@airfield/k8s";
import { interruptsPass } from "../engine/pass.ts";
import { done, type Step, type StepResult, waiting } from "../engine/step.ts";
import { startApiServer } from "../provisioning/control-plane.ts";
import type { ProvisionPass } from "../provisioning/provision-pass.ts";
import { openTenant } from "../tenant.ts";
import { serviceOf } from "./backends.ts";
import { hasBypass, setBypass } from "./bypass.ts";
import { windowNamespaces } from "./namespaces.ts";
import { concernsNodes, readConfigurations, type Webhook, type WebhookConfiguration } from "./webhooks.ts";

/** A tenant's own tools may put a configuration back at any time. */
const upkeepMs = 5000;
const retryMs = 1000;

/** Gives the refusals. One configuration that cannot be changed does not hold up the others. */
async function writeBypasses(
  pass: ProvisionPass,
  tenant: TenantApi,
  configurations: WebhookConfiguration[],
  wanted: (webhook: Webhook) => JsonObject | undefined,
): Promise<string[]> {
  const refusals: string[] = [];
  for (const configuration of configurations) {
    const write = setBypass(tenant, configuration, wanted);
    if (write === undefined) continue;
    await pass.effect("change a webhook's bypass", write).catch((error: unknown) => {
      if (interruptsPass(error)) throw error;
      refusals.push(`${configuration.metadata.name} could not be changed: ${errorMessage(error)}`);
    });
  }
  return refusals;
}

async function keepOpen(pass: ProvisionPass, tenant: TenantApi, window: RecoveryWindowRecord): Promise<StepResult> {
  const { webhooks: judged } = await pass.services.store.diagnoses.get(pass.cluster.id);
  const configurations = await readConfigurations(tenant);
  const chosen = configurations.flatMap(({ kind, metadata, webhooks = [] }) =>
    webhooks.flatMap((webhook) => {
      const { state = "unknown" } =
        judged.find(
          (each) => each.kind === kind && each.configuration === metadata.name && each.name === webhook.name,
        ) ?? {};
      // A dead webhook that fails open still holds each write for its whole timeout.
      const inTheWay = state === "unreachable" || (state === "unknown" && webhook.failurePolicy === "Fail");
      return hasBypass(webhook) || (inTheWay && concernsNodes(webhook))
        ? [{ webhook, id: `${metadata.name}/${webhook.name}` }]
        : [];
    }),
  );
  const homes = chosen.flatMap(({ webhook }) => serviceOf(webhook)?.namespace ?? []);
  const namespaces = windowNamespaces(window, homes, await tenant.list({ apiVersion: "apps/v1", kind: "DaemonSet" }));
  const bypass = bypassCondition(namespaces);
  const refusals = await writeBypasses(pass, tenant, configurations, (webhook) =>
    chosen.some((each) => each.webhook === webhook) ? bypass : undefined,
  );
  if (refusals.length > 0) return waiting(refusals.join(" "), retryMs);

  const bypassed = chosen.map(({ id }) => id);
  if (!sameJson(["open", namespaces, bypassed], [window.state, window.namespaces, window.bypassed])) {
    await pass.commit("mark the recovery window open", async (tx) => {
      if ((await tx.recoveryWindows.active(pass.cluster.id))?.state === "closing") return;
      await tx.recoveryWindows.update(window.id, { state: "open", namespaces, bypassed });
    });
    // Add-ons that a webhook refused need not wait out their backoff.
    void pass.services.jobs.hint("apply", pass.cluster.id);
  }
  const leftMs = window.expiresAt.getTime() - Date.now();
  return waiting(`A recovery window is open until ${window.expiresAt.toISOString()}.`, Math.min(upkeepMs, leftMs));
}

async function close(pass: ProvisionPass, tenant: TenantApi, window: RecoveryWindowRecord): Promise<StepResult> {
  const refusals = await writeBypasses(pass, tenant, await readConfigurations(tenant), () => undefined);
  if (refusals.length > 0) return waiting(refusals.join(" "), retryMs);
  const { organizationId, id, name } = pass.cluster;
  const ending = window.ending ?? "expired";
  await pass.commit("close the recovery window", async (tx) => {
    await tx.recoveryWindows.update(window.id, { state: "closed", ending, closedAt: new Date() });
    const details = { windowId: window.id, ending, bypassed: window.bypassed, namespaces: window.namespaces };
    const target = { kind: "cluster", id, name };
    await tx.audit.record(systemActor, { organizationId, action: "cluster.recovery_closed", target, details });
    const message = `The recovery window is closed. ${windowEndingTitles[ending]}.`;
    await tx.events.appendForCluster(pass.cluster, "cluster.recovery_closed", message, details);
  });
  return done;
}

/** One step while the cluster has a window, otherwise none. Readiness does not depend on it. */
export async function recoverySteps({ services, cluster }: ProvisionPass): Promise<Step<ProvisionPass>[]> {
  const window = await services.store.recoveryWindows.active(cluster.id);
  if (window === undefined) return [];
  const run = async (pass: ProvisionPass): Promise<StepResult> => {
    const tenant = await openTenant(services, cluster, { vault: pass.vault });
    const over = window.state === "closing" || window.expiresAt <= pass.now;
    return (over ? close : keepOpen)(pass, tenant, window).finally(() => tenant.close());
  };
  return [{ name: "recover", title: "Keep a recovery window", needs: [startApiServer], run }];
}
