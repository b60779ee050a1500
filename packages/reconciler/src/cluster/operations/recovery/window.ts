import { bypassCondition, permitEntries } from "@airfield/controlplane";
import type { PlacementRecord, RecoveryWindowRecord } from "@airfield/db";
import { errorMessage, type JsonObject, sameJson, systemActor, windowEndingTitles } from "@airfield/domain";
import { deleteKeys, holdsTexts, putExpiring } from "@airfield/etcd";
import type { TenantApi } from "@airfield/k8s";
import { onStore } from "../../../backups/failure.ts";
import { clusterAction } from "../../../changes/actions.ts";
import { interruptsReconcile } from "../../../engine/context.ts";
import { done, type StepResult, waiting } from "../../../engine/step.ts";
import { withTenant } from "../../../tenant/open.ts";
import { serviceOf } from "../../../tenant/webhook-backends.ts";
import { isCalledForPlatform } from "../../../tenant/webhook-probes.ts";
import {
  concernsNodes,
  readConfigurations,
  type Webhook,
  type WebhookConfiguration,
} from "../../../tenant/webhooks.ts";
import { type ClusterContext, step } from "../../context.ts";
import { startApiServer } from "../../steps/control-plane.ts";
import { createKeys } from "../../steps/keys.ts";
import { chooseDatastore } from "../../steps/placement.ts";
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
  const { webhooks: judged } = ctx.facts.diagnosis;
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
  const webhooks = chosen.map(({ webhook }) => webhook);
  const homes = webhooks.flatMap((webhook) => serviceOf(webhook)?.namespace ?? []);
  const namespaces = windowNamespaces(window, homes, await tenant.list({ apiVersion: "apps/v1", kind: "DaemonSet" }));
  const bypass = bypassCondition(namespaces);
  const refusals = await writeBypasses(ctx, tenant, configurations, (webhook) =>
    webhooks.includes(webhook) ? bypass : undefined,
  );
  if (refusals.length > 0) return waiting(refusals.join(" "), retryMs);

  const bypassed = chosen.map(({ id }) => id);
  if (!sameJson(["open", namespaces, bypassed], [window.state, window.namespaces, window.bypassed])) {
    // Admission learns of the change through a watch, a moment after the write.
    if (await isCalledForPlatform(tenant, webhooks))
      return waiting("Waiting for the API server to take up the bypass.", 200);
    await ctx.commit("mark the recovery window open", async (tx) => {
      if ((await tx.recoveryWindows.active(ctx.cluster.id))?.state === "closing") return;
      await tx.recoveryWindows.update(window.id, { state: "open", namespaces, bypassed });
    });
    // Add-ons that a webhook refused need not wait out their backoff.
    void ctx.services.jobs.enqueue("apply", ctx.cluster.id);
  }
  const leftMs = window.expiresAt.getTime() - ctx.now.getTime();
  return waiting(`A recovery window is open until ${window.expiresAt.toISOString()}.`, Math.min(upkeepMs, leftMs));
}

async function close(ctx: ClusterContext, tenant: TenantApi, window: RecoveryWindowRecord): Promise<StepResult> {
  const refusals = await writeBypasses(ctx, tenant, await readConfigurations(tenant), () => undefined);
  if (refusals.length > 0) return waiting(refusals.join(" "), retryMs);

  const ending = window.ending ?? "expired";
  await ctx.commit("close the recovery window", async (tx) => {
    await tx.recoveryWindows.update(window.id, { state: "closed", ending, closedAt: tx.clock.now() });
    // Sleep may have waited for this.
    await tx.schedule.requeue(ctx.cluster.id);
    const details = { windowId: window.id, ending, bypassed: window.bypassed, namespaces: window.namespaces };
    await tx.audit.record(systemActor, clusterAction(ctx.cluster, "cluster.recovery_closed", details));
    const message = `The recovery window is closed. ${windowEndingTitles[ending]}.`;
    await tx.events.appendForCluster(ctx.cluster, "cluster.recovery_closed", message, details);
  });
  return done;
}

/** Without the permit every bypass is void, also one that could not be removed. */
function keepPermit(
  ctx: ClusterContext,
  { datastore, prefix }: PlacementRecord,
  window: RecoveryWindowRecord,
  over: boolean,
): Promise<void> {
  const entries = permitEntries(prefix, window);
  const seconds = Math.ceil((window.expiresAt.getTime() - ctx.now.getTime()) / 1000);
  return onStore(ctx.services, datastore, async (admin) => {
    if (over) await ctx.effect("delete the window's permit", () => deleteKeys(admin, Object.keys(entries)));
    else if (!(await holdsTexts(admin, entries)))
      await ctx.effect("write the window's permit", () => putExpiring(admin, entries, seconds));
  });
}

/** Readiness does not depend on it. */
export const keepRecoveryWindow = step({
  name: "recover",
  title: "Keep a recovery window",
  needs: { startApiServer, vault: createKeys, placement: chooseDatastore },
  async run(ctx, { vault, placement }) {
    const { window } = ctx.cluster;
    if (window === null) return done;
    const over = window.state === "closing" || window.expiresAt <= ctx.now;
    await keepPermit(ctx, placement, window, over);
    const work = over ? close : keepOpen;
    return withTenant(ctx.services, ctx.cluster.id, (tenant) => work(ctx, tenant, window), { vault });
  },
});
