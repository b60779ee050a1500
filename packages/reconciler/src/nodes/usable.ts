import { setTimeout as sleep } from "node:timers/promises";
import { clusterInfoRef, nodeNeeds, readClusterInfo } from "@airfield/controlplane";
import type { JoinTokenRecord } from "@airfield/db";
import { AirfieldError } from "@airfield/domain";
import { KubernetesError, type TenantApi } from "@airfield/k8s";
import type { ReconcilerServices } from "../services.ts";
import { authorityIdsIn, type Evidence } from "./enrolment.ts";
import { clusterAuthorities } from "./observe.ts";
import { fieldsOf } from "./read.ts";

export interface TokenTrial {
  token: JoinTokenRecord;
  platform: TenantApi;
  /** Authenticates with the token alone. */
  holder: TenantApi;
}

type Obstacle = string | undefined;

const patienceMs = 25_000;
const repairIntervalMs = 2000;

async function missingNeed({ token, platform }: TokenTrial): Promise<Obstacle> {
  const { objects, rights } = nodeNeeds(token.id, token.purpose);
  for (const ref of objects) {
    if ((await platform.read(ref)) === undefined) return `${ref.namespace}/${ref.name} is missing`;
  }
  for (const { action, review } of rights) {
    if (fieldsOf((await platform.create(review)).status).allowed !== true) return `a node may not ${action}`;
  }
  return undefined;
}

/** kubeadm believes only a cluster-info that is signed for its token, and the node then keeps what that says. */
async function discoveryFault(
  { token, platform }: TokenTrial,
  authorities: Evidence["authorities"],
): Promise<Obstacle> {
  if (token.purpose !== "join") return undefined;
  const clusterInfo = await platform.read(clusterInfoRef);
  const published = readClusterInfo(clusterInfo);
  const trusted = authorityIdsIn(published?.authorities ?? [], authorities);
  const current = published?.endpoint === token.endpoint && token.authorityIds.every((id) => trusted.includes(id));
  if (!current) return "cluster-info lacks the current endpoint or CAs";
  return `jws-kubeconfig-${token.id}` in fieldsOf(clusterInfo?.data) ? undefined : "cluster-info is not signed for it";
}

async function rejection({ holder }: TokenTrial): Promise<Obstacle> {
  try {
    await holder.text({ path: "/version" });
  } catch (error) {
    if (!(error instanceof KubernetesError) || ![401, 403].includes(error.status)) throw error;
    if (error.status === 401) return "the API server does not accept it";
  }
  return undefined;
}

/** Ready does not wait for the apply job, and the API server learns of tokens and rights through caches. */
export async function awaitUsable({ store, jobs }: ReconcilerServices, trial: TokenTrial): Promise<void> {
  const { clusterId } = trial.token;
  const authorities = await clusterAuthorities(store, clusterId);
  const deadline = Date.now() + patienceMs;
  for (let repairAt = 0; ; await sleep(150)) {
    const obstacle =
      (await discoveryFault(trial, authorities)) ?? (await missingNeed(trial)) ?? (await rejection(trial));
    if (obstacle === undefined) return;
    if (Date.now() >= deadline) {
      const message = `No node could use the token: ${obstacle}. The cluster's conditions say what is in the way.`;
      throw new AirfieldError("unavailable", message);
    }
    // What the tenant removed would otherwise stay away until the next look for drift.
    if (Date.now() >= repairAt) {
      repairAt = Date.now() + repairIntervalMs;
      await jobs.hint("apply", clusterId);
    }
  }
}
