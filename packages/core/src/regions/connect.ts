import type { RegionRecord, Repositories } from "@airfield/db";
import {
  AirfieldError,
  capabilitiesOf,
  conflict,
  explainRegionCause,
  type JsonObject,
  localRegionId,
  newId,
  parseKubernetesSettings,
  type RegionHealth,
  type RegionView,
  refuseField,
  regionKubeconfigContext,
} from "@airfield/domain";
import { regionAction } from "../audit-actions.ts";
import type { Call } from "../call.ts";
import { requireOperator } from "../identity/index.ts";
import { requireVersion } from "../resource-version.ts";
import { addLocalRegion } from "./local.ts";
import { announceRegion, findRegion, getRegion, type RegionRef, regionViewOf } from "./read.ts";

const probeTimeoutMs = 45_000;

interface Credentials {
  kubeconfig?: string;
  inCluster?: boolean;
}

type Access = Pick<RegionRecord, "access" | "sealedKubeconfig">;

function readCredentials({ sealer }: Call, id: string, { kubeconfig, inCluster = false }: Credentials): Access {
  if (inCluster === (kubeconfig !== undefined)) {
    throw refuseField("kubeconfig", "Give either a kubeconfig, or inCluster for the cluster that Airfield runs in.");
  }
  if (kubeconfig === undefined) return { access: "inCluster", sealedKubeconfig: null };
  return { access: "kubeconfig", sealedKubeconfig: sealer.seal(kubeconfig, regionKubeconfigContext(id)) };
}

/** A worker does it: it is the workers that have to reach the cluster, and only they can unseal. */
async function probe(
  { store, jobs }: Call,
  { id, name, access, options }: Pick<RegionRecord, "id" | "name" | "access" | "options">,
  newKubeconfig: string | null = null,
): Promise<RegionHealth> {
  const candidateId = newKubeconfig === null ? null : await store.regions.addCandidate(id, newKubeconfig);
  try {
    return await jobs.ask("probeRegion", { id, name, access, candidateId, settings: options }, probeTimeoutMs);
  } finally {
    if (candidateId !== null) await store.regions.removeCandidates({ id: candidateId });
  }
}

function refuseUnfit(name: string, health: RegionHealth, field: string): void {
  if (health.cause !== null) throw refuseField(field, explainRegionCause(name, health.cause));
  if (health.warnings.length === 0) return;
  const remedy = "`airfield admin region rbac` prints the permissions that Airfield needs.";
  throw refuseField(field, `${health.warnings.join(" ")} ${remedy}`);
}

function fieldOf({ access }: Access): string {
  return access === "inCluster" ? "inCluster" : "kubeconfig";
}

function refuseEmbedded({ access, name }: RegionRecord, what: string): void {
  if (!capabilitiesOf({ access }).needsCredentials)
    throw conflict(`Region ${name} is this machine, and has no ${what}.`);
}

/** Two regions on one cluster would have its room counted twice, and would report each other's tenants. */
async function refuseTwin(tx: Repositories, id: string, { identity }: RegionHealth, field: string): Promise<void> {
  await tx.regions.lockAll();
  const twin = (await tx.regions.all()).find((other) => other.id !== id && other.health.identity === identity);
  if (twin === undefined) return;
  const remedy = twin.state === "lost" ? "Uncordon that one to put it back in service." : "Change that one instead.";
  throw refuseField(field, `This cluster is already here as region ${twin.name}. ${remedy}`, "conflict");
}

export interface AddRegionInput extends Credentials {
  name: string;
  description?: string;
  maxClusters?: number | null;
  settings?: unknown;
}

/** Nothing is saved unless the cluster answers, and allows all that Airfield does there. */
export async function addRegion(call: Call, input: AddRegionInput): Promise<RegionView> {
  requireOperator(call);
  const { name, description = "", maxClusters = null } = input;
  if (name === localRegionId) return addLocalRegion(call, input);
  const id = newId("g");
  const options = parseKubernetesSettings(input.settings ?? {});
  const region = { id, name, description, maxClusters, options, ...readCredentials(call, id, input) };
  const nameTaken = refuseField("name", `A region named ${name} exists already. Choose another name.`, "conflict");
  if ((await call.store.regions.all()).some((one) => one.name === name && one.state !== "lost")) throw nameTaken;
  const health = await probe(call, region, region.sealedKubeconfig);
  refuseUnfit(name, health, fieldOf(region));
  await call.store.transaction(async (tx) => {
    await refuseTwin(tx, id, health, fieldOf(region));
    if (!(await tx.regions.insert({ ...region, health }))) throw nameTaken;
    await tx.audit.record(call.actor, regionAction(region, "add", { access: region.access, server: health.server }));
  });
  void call.jobs.enqueue("regions", id);
  return getRegion(call, { region: id });
}

export async function replaceRegionCredentials(
  call: Call,
  input: RegionRef & Credentials & { replaced?: boolean },
): Promise<RegionView> {
  const before = await findRegion(call, input.region);
  refuseEmbedded(before, "credentials");
  const { id, name } = before;
  const access = readCredentials(call, id, input);
  const health = await probe(call, { ...before, ...access }, access.sealedKubeconfig);
  refuseUnfit(name, health, fieldOf(access));
  await call.store.transaction(async (tx) => {
    await refuseTwin(tx, id, health, fieldOf(access));
    const current = await findRegion(call, id, tx);
    const replaced = current.health.identity !== health.identity;
    if (replaced && !input.replaced && current.clusters + current.orphans > 0) {
      const message = `This is not the cluster that ${name} was. Check the credentials, or confirm that it was replaced: its control planes then start there.`;
      throw refuseField("replaced", message, "conflict");
    }
    await tx.regions.update(id, { ...access, health });
    const details = { access: access.access, server: health.server, replaced };
    await tx.audit.record(call.actor, regionAction(before, "replace_credentials", details));
  });
  await announceRegion(call, id);
  return getRegion(call, { region: id });
}

/** What is left out stays as it is. New settings replace the old ones whole, and are checked like a new region's. */
type RegionChange = Omit<AddRegionInput, "name" | keyof Credentials> & { resourceVersion?: string };

export async function updateRegion(
  call: Call,
  { region: reference, settings, resourceVersion, ...change }: RegionRef & RegionChange,
): Promise<RegionView> {
  const before = await findRegion(call, reference);
  const { id, name } = before;
  const options = settings === undefined ? undefined : parseKubernetesSettings(settings);
  const details = Object.fromEntries(
    Object.entries({ ...change, settings: options }).filter(([, to]) => to !== undefined),
  );
  if (Object.keys(details).length === 0) throw new AirfieldError("invalid", "Give a description, a limit or settings.");
  if (options) {
    refuseEmbedded(before, "settings");
    refuseUnfit(name, await probe(call, { ...before, options }), "settings");
  }
  await call.store.transaction(async (tx) => {
    await tx.regions.lockAll();
    const current = await findRegion(call, id, tx);
    requireVersion(`Region ${name}`, regionViewOf(current).resourceVersion, resourceVersion);
    if (options && current.clusters > 0 && options.service.type !== current.options?.service.type) {
      const message = `This would change the address of every cluster in ${name}. It can only change while there is none.`;
      throw refuseField("settings.service.type", message, "conflict");
    }
    await tx.regions.update(id, { ...change, options });
    await tx.audit.record(call.actor, regionAction(before, "update", details as JsonObject));
  });
  if (options) await announceRegion(call, id);
  return getRegion(call, { region: id });
}

/** The permission check, now. It changes nothing. */
export async function checkRegion(call: Call, ref: RegionRef): Promise<{ problems: string[] }> {
  const region = await findRegion(call, ref.region);
  const { cause, warnings } = await probe(call, region);
  return { problems: cause === null ? warnings : [explainRegionCause(region.name, cause)] };
}

/** A service account with the least that a region with these settings needs. */
export function renderRegionRbac(
  call: Call,
  { settings = {}, ...account }: { settings?: unknown; namespace: string; name: string },
): Promise<{ objects: JsonObject[] }> {
  requireOperator(call);
  return call.jobs.ask("renderRegionRbac", { ...account, settings: parseKubernetesSettings(settings) });
}
