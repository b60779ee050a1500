import { bypassCondition } from "@airfield/controlplane";
import type { RecoveryWindowRecord } from "@airfield/db";
import { errorMessage, type JsonObject, sameJson, systemActor, windowEndingTitles } from "@airfield/domain";
import type { TenantApi } from "@airfield/k8s";
import { serviceOf } from "../../../controllers/recovery/backends.ts";
import { interruptsReconcile } from "../../../engine/context.ts";
import { done, type Step, type StepResult, waiting } from "../../../engine/step.ts";
import { openTenant } from "../../../tenant/open.ts";
import {
  concernsNodes,
  readConfigurations,
  type Webhook,
  type WebhookConfiguration,
} from "../../../tenant/webhooks.ts";
import type { ClusterContext } from "../../context.ts";
import { startApiServer } from "../../steps/control-plane.ts";
import { hasBypass, setBypass } from "./bypass.ts";
import { windowNamespaces } from "./namespaces.ts";

/** A tenant's own tools may put a configuration back at any time. */
const upkeepMs = 5000;
const retryMs = 1000;

/** Gives the refusals. One configuration that cannot be changed does not hold up the others. */
async function writeBypasses(
  ctx: ClusterContext,
  tenant: TenantApi,
  configurations: WebhookConfiguration[],
  wanted: (webhook: Webhook) => JsonObject | undefined,
): Promise<string[]> {
  const refusals: string[] = [];
  for (const configuration of configurations) {
    const write = setBypass(tenant, configuration, wanted);
    if (write === undefined) continue;
    await ctx.effect("change a webhook's bypass", write).catch((error: unknown) => {
      if (interruptsReconcile(error)) throw error;
      refusals.push(`${configuration.metadata.name} could not be changed: ${errorMessage(error)}`);
    });
  }
  return refusals;
}

async function keepOpen(ctx: ClusterContext, tenant: TenantApi, window: RecoveryWindowRecord): Promise<StepResult> {
  const { webhooks: judged } = await ctx.services.store.diagnoses.get(ctx.cluster.id);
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
  const refusals = await writeBypasses(ctx, tenant, configurations, (webhook) =>
    chosen.some((each) => each.webhook === webhook) ? bypass : undefined,
  );
  if (refusals.length > 0) return waiting(refusals.join(" "), retryMs);

  const bypassed = chosen.map(({ id }) => id);
  if (!sameJson(["open", namespaces, bypassed], [window.state, window.namespaces, window.bypassed])) {
    await ctx.commit("mark the recovery window open", async (tx) => {
      if ((await tx.recoveryWindows.active(ctx.cluster.id))?.state === "closing") return;
      await tx.recoveryWindows.update(window.id, { state: "open", namespaces, bypassed });
    });
    // Add-ons that a webhook refused need not wait out their backoff.
    void ctx.services.jobs.enqueue("apply", ctx.cluster.id);
  }
  const leftMs = window.expiresAt.getTime() - Date.now();
  return waiting(`A recovery window is open until ${window.expiresAt.toISOString()}.`, Math.min(upkeepMs, leftMs));
}

async function close(ctx: ClusterContext, tenant: TenantApi, window: RecoveryWindowRecord): Promise<StepResult> {
  const refusals = await writeBypasses(ctx, tenant, await readConfigurations(tenant), () => undefined);
  if (refusals.length > 0) return waiting(refusals.join(" "), retryMs);
  const { organizationId, id, name } = ctx.cluster;
  const ending = window.ending ?? "expired";
  await ctx.commit("close the recovery window", async (tx) => {
    await tx.recoveryWindows.update(window.id, { state: "closed", ending, closedAt: new Date() });
    const details = { windowId: window.id, ending, bypassed: window.bypassed, namespaces: window.namespaces };
    const target = { kind: "cluster", id, name };
    await tx.audit.record(systemActor, { organizationId, action: "cluster.recovery_closed", target, details });
    const message = `The recovery window is closed. ${windowEndingTitles[ending]}.`;
    await tx.events.appendForCluster(ctx.cluster, "cluster.recovery_closed", message, details);
  });
  return done;
}

/** One step while the cluster has a window, otherwise none. Readiness does not depend on it. */
export async function recoverySteps({ services, cluster }: ClusterContext): Promise<Step<ClusterContext>[]> {
  const window = await services.store.recoveryWindows.active(cluster.id);
  if (window === undefined) return [];
  const run = async (ctx: ClusterContext): Promise<StepResult> => {
    const tenant = await openTenant(services, cluster, { vault: ctx.vault });
    const over = window.state === "closing" || window.expiresAt <= ctx.now;
    return (over ? close : keepOpen)(ctx, tenant, window).finally(() => tenant.close());
  };
  return [{ name: "recover", title: "Keep a recovery window", needs: [startApiServer], run }];
}
