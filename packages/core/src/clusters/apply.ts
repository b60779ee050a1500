import { type Repositories, transactionOrDryRun } from "@airfield/db";
import { AirfieldError, type AppliedManifest, isAirfieldError } from "@airfield/domain";
import { readManifests } from "@airfield/manifest";
import { type Inspection, inspectUpgrade } from "@airfield/reconciler/changes";
import type { Call } from "../call.ts";
import { authorize, lockForCreation } from "../identity/index.ts";
import { insertCluster } from "./create.ts";
import { replaceCluster } from "./update.ts";
import { viewOf } from "./view.ts";

type WantedCluster = ReturnType<typeof readManifests>["clusters"][number];

function naming(cluster: string): (error: unknown) => never {
  return (error) => {
    if (!isAirfieldError(error)) throw error;
    throw new AirfieldError(error.code, error.message.replace(/^/gm, `Cluster ${cluster}: `), error.issues);
  };
}

async function datastoreWarning(tx: Repositories, wanted: WantedCluster, placedOn?: string): Promise<string[]> {
  const { name, datastore } = wanted;
  if (datastore === undefined || datastore === placedOn) return [];
  if ((await tx.datastores.findByName(datastore)) === undefined) {
    return [`Cluster ${name}: there is no datastore ${JSON.stringify(datastore)}, so the default is used.`];
  }
  return placedOn ? [`Cluster ${name}: its data stays on datastore ${placedOn}; apply does not move it.`] : [];
}

async function inspectUpgrades(
  call: Call,
  organizationId: string,
  wanted: WantedCluster[],
): Promise<Map<string, Inspection | undefined>> {
  const inspections = wanted.map(async ({ name, spec }) => {
    const cluster = await call.store.clusters.findByName(organizationId, name);
    return [name, cluster && (await inspectUpgrade(call, cluster, spec.version))] as const;
  });
  return new Map(await Promise.all(inspections));
}

/** All clusters of the manifest are applied, or none. `plans` is in the order of `items`. */
export async function applyManifest(
  call: Call,
  input: { org: string; manifest: string; asleep?: boolean; dryRun?: boolean },
): Promise<AppliedManifest> {
  const { organization } = await authorize(call, input.org, "member");
  const manifest = readManifests(input.manifest);
  const versioned = manifest.clusters.filter(({ name }) => !manifest.unversioned.includes(name));
  const inspections = await inspectUpgrades(call, organization.id, versioned);
  const result = await transactionOrDryRun(call.store, input.dryRun ?? false, async (tx) => {
    await lockForCreation(tx, organization);
    // Every cluster is locked before the first event locks the organisation's counter.
    const existing = [];
    for (const { name } of manifest.clusters) {
      const found = await tx.clusters.findByName(organization.id, name);
      existing.push(found && (await tx.clusters.lock(found.id)));
    }
    const applied: AppliedManifest = { items: [], plans: [], warnings: [...manifest.warnings] };
    for (const [index, wanted] of manifest.clusters.entries()) {
      const { name, labels, spec } = wanted;
      const cluster = existing[index];
      const warnings = await datastoreWarning(tx, wanted, cluster?.status.datastore?.name);
      applied.warnings.push(...warnings);
      if (cluster) {
        const { version } = versioned.includes(wanted) ? spec : cluster.spec;
        const replacement = { labels, spec: { ...spec, version } };
        const replacing = replaceCluster(call, tx, cluster, replacement, { inspection: inspections.get(name) });
        applied.plans.push(await replacing.catch(naming(name)));
        applied.items.push(viewOf(await tx.clusters.get(cluster.id)));
      } else {
        const preferredDatastore = warnings.length === 0 ? wanted.datastore : undefined;
        const fields = {
          organizationId: organization.id,
          name,
          labels,
          spec,
          preferredDatastore,
          asleep: input.asleep,
        };
        const created = await insertCluster(call, tx, fields, { mayClaim: !input.dryRun }).catch(naming(name));
        applied.items.push(viewOf(created));
        applied.plans.push({ name, action: "create", changes: [], restarts: [] });
      }
    }
    return applied;
  });
  const changed = result.items.filter((_, index) => result.plans[index]?.action !== "unchanged");
  if (!input.dryRun) void call.jobs.enqueue("provision", ...changed.map(({ id }) => id));
  return result;
}
