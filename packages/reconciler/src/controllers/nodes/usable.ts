import {
  clusterInfoRef,
  kubeadmConfigRef,
  type NodeNeed,
  nodeNeeds,
  readClusterInfo,
  readKubeadmVersion,
} from "@airfield/controlplane";
import type { JoinTokenRecord } from "@airfield/db";
import { AirfieldError } from "@airfield/domain";
import { KubernetesError, type TenantApi } from "@airfield/k8s";
import type { ReconcilerServices } from "../../ports.ts";
import { authorityIdsIn } from "../../tenant/enrolment.ts";
import { clusterAuthorities } from "../../tenant/observe-nodes.ts";
import { fieldsOf } from "../../tenant/read-nodes.ts";
import { safeCause } from "../../tenant/safe-cause.ts";

export interface TokenTrial {
  token: JoinTokenRecord;
  platform: TenantApi;
  /** Authenticates with the token alone. */
  holder: TenantApi;
}

type Obstacle = string | undefined;

const patienceMs = 25_000;
const repairIntervalMs = 2000;

async function unmet(holder: TenantApi, { action, method, path, anonymous, mustExist }: NodeNeed): Promise<Obstacle> {
  try {
    await holder.text({ method, path, headers: anonymous ? { authorization: "" } : {} });
    return undefined;
  } catch (error) {
    if (!(error instanceof KubernetesError) || ![401, 403, 404, 405].includes(error.status)) throw error;
    if (error.status === 401) return "the API server does not accept it";
    if (error.status === 403) return `a node may not ${action}`;
    return mustExist ? `a node cannot ${action}, which is missing` : undefined;
  }
}

/** kubeadm believes only a cluster-info that is signed for its token, and the node then keeps what it is told. */
async function outdated({ store }: ReconcilerServices, { token, platform }: TokenTrial): Promise<Obstacle> {
  const [cluster, authorities, clusterInfo, kubeadmConfig] = await Promise.all([
    store.clusters.find(token.clusterId),
    clusterAuthorities(store, token.clusterId),
    platform.read(clusterInfoRef),
    platform.read(kubeadmConfigRef),
  ]);
  const published = readClusterInfo(clusterInfo);
  const trusted = authorityIdsIn(published?.authorities ?? [], authorities);
  const current = published?.endpoint === token.endpoint && token.authorityIds.every((id) => trusted.includes(id));
  if (!current) return "cluster-info lacks the current endpoint or CAs";
  if (readKubeadmVersion(kubeadmConfig) !== cluster?.lastGoodSpec?.version)
    return "kubeadm-config lacks the current version";
  return `jws-kubeconfig-${token.id}` in fieldsOf(clusterInfo?.data) ? undefined : "cluster-info is not signed for it";
}

// A hand-over or a busy server passes, so it counts as an obstacle like any other.
function outage(error: unknown): Obstacle {
  if (!(error instanceof KubernetesError)) throw error;
  return `the API server failed (${safeCause(error)})`;
}

async function firstObstacle(services: ReconcilerServices, trial: TokenTrial): Promise<Obstacle> {
  const { purpose } = trial.token;
  const checks = nodeNeeds[purpose].map((need) => unmet(trial.holder, need));
  if (purpose === "join") checks.push(outdated(services, trial));
  return (await Promise.all(checks.map((check) => check.catch(outage)))).find(Boolean);
}

/**
 * Ready does not wait for the apply job, and the API server learns of tokens and rights through caches.
 * It also returns once the token is revoked or has run out, which the caller finds in Postgres.
 */
export async function awaitUsable(services: ReconcilerServices, trial: TokenTrial): Promise<void> {
  const { clock } = services;
  const deadline = clock.now().getTime() + patienceMs;
  for (let repairAt = 0; ; await clock.sleep(150)) {
    const obstacle = await firstObstacle(services, trial);
    if (obstacle === undefined) return;
    const token = await services.store.joinTokens.find(trial.token);
    if (token === undefined || token.revokedAt !== null || token.expiresAt <= clock.now()) return;
    if (clock.now().getTime() >= deadline) {
      const message = `No node could use the token: ${obstacle}. The cluster's conditions say what is in the way.`;
      throw new AirfieldError("unavailable", message);
    }
    // What the tenant removed would otherwise stay away until the next check for drift.
    if (clock.now().getTime() >= repairAt) {
      repairAt = clock.now().getTime() + repairIntervalMs;
      await services.jobs.enqueue("apply", token.clusterId);
    }
  }
}
