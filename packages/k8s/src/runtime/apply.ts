import { isDeepStrictEqual } from "node:util";
import { AirfieldError, hostPort, type Observation, type Rendering } from "@airfield/domain";
import { beingRebuilt, type Fence } from "./fence.ts";
import type { ManagementCluster } from "./management/management-cluster.ts";
import { fingerprint, keys, namespaceOf, serviceNames, servicePort } from "./names.ts";
import { internalService } from "./objects/exposure.ts";
import type { Kind } from "./objects/kinds.ts";
import type { Manifest } from "./objects/manifest.ts";
import { observeSite } from "./observation.ts";
import { checkRendering, type Plan, planOf } from "./plan.ts";
import { type ApplyRecord, recordOf, settingsFingerprint } from "./record.ts";
import { nextStep, podsWithStaleFiles, wantedComponents } from "./rollout.ts";
import { isTerminating, liveFingerprint, type ObjectKey, type Site, serviceOf, siteOf } from "./site.ts";

type Entries = ApplyRecord["objects"];

/** A step's own writes can make the next one due. */
const stepsPerCall = 3;

/** No write may still be under way when the caller lets go of its lease. */
export async function allFinished<Result>(writes: Promise<Result>[]): Promise<Result[]> {
  await Promise.allSettled(writes);
  return Promise.all(writes);
}

async function internalUrlOf(management: ManagementCluster, site: Site, clusterId: string): Promise<string> {
  const service = serviceOf(site, serviceNames.internal) ?? (await management.apply(internalService(clusterId)));
  // By address, so that a control plane does not depend on the management cluster's DNS.
  return `https://${hostPort(service.spec?.clusterIP ?? "", servicePort)}`;
}

/** Writes only what differs from the record, or has drifted from it. */
async function carryOut(management: ManagementCluster, site: Site, plan: Plan, before: Entries): Promise<Entries> {
  const { settings } = management;
  const after: Entries = {};
  const liveAt = (key: ObjectKey): string | undefined => {
    const object = site.objects.get(key);
    return object && liveFingerprint(object, settings);
  };
  const write = async (manifest: Manifest): Promise<void> => {
    const key: ObjectKey = `${manifest.kind}/${manifest.metadata.name}`;
    const [sent, live] = [fingerprint(manifest), liveAt(key)];
    const unchanged = live !== undefined && isDeepStrictEqual(before[key], { sent, live });
    after[key] = { sent, live: unchanged ? live : liveFingerprint(await management.apply(manifest), settings) };
  };
  for (const stage of plan.stages) await allFinished(stage.map(write));
  for (const key of plan.held) {
    const live = liveAt(key);
    if (live !== undefined) after[key] = { sent: "", live };
  }
  // The record also names a route of a kind that is no longer watched.
  const surplus = [...new Set([...site.objects.keys(), ...Object.keys(before)])].filter((key) => !(key in after));
  const namespace = site.namespace?.metadata?.name ?? "";
  await allFinished(
    surplus.map((key) => {
      const [kind, name = ""] = key.split("/");
      return management.delete(kind as Kind, namespace, name);
    }),
  );
  return after;
}

export async function applyRendering(
  management: ManagementCluster,
  fence: Fence,
  rendering: Rendering,
  epoch: number,
): Promise<Observation> {
  const { settings } = management;
  const { clusterId, hash } = rendering;
  checkRendering(rendering, settings);
  let namespace = await fence.toBuild(clusterId, epoch);
  const currentSite = (): Site => ({ ...siteOf(management, clusterId), namespace });

  if (!isTerminating(namespace)) {
    const wanted = wantedComponents(rendering);
    const internalUrl = await internalUrlOf(management, currentSite(), clusterId);
    const stored = recordOf(namespace);
    let record = stored;
    for (let round = 0; round < stepsPerCall; round += 1) {
      const site = currentSite();
      const step = nextStep(site, wanted, record?.step);
      if (round > 0 && isDeepStrictEqual(step, record?.step)) break;
      const plan = planOf({ rendering, settings, site, step, internalUrl });
      const objects = await carryOut(management, site, plan, record?.objects ?? {});
      record = { hash, settings: settingsFingerprint(settings), wanted, step, objects };
    }
    await allFinished(
      podsWithStaleFiles(currentSite()).map(({ name, version }) =>
        management.annotatePod(namespaceOf(clusterId), name, { [keys.files]: version }),
      ),
    );
    if (!isDeepStrictEqual(record, stored)) {
      namespace = await fence.toBuild(clusterId, epoch, { [keys.record]: JSON.stringify(record) });
    }
  }
  const observation = observeSite(currentSite(), clusterId, settings);
  if (observation === undefined) throw new AirfieldError("unavailable", beingRebuilt);
  return observation;
}
