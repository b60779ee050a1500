import { setTimeout as sleep } from "node:timers/promises";
import { bootstrapTokenRef, bootstrapTokenSecret, clusterInfoRef, readClusterInfo } from "@airfield/controlplane";
import type { JoinTokenKey, JoinTokenRecord } from "@airfield/db";
import { AirfieldError, joinTokenContext } from "@airfield/domain";
import { KubernetesError, type TenantApi } from "@airfield/k8s";
import type { ReconcilerServices } from "../services.ts";
import { openTenant } from "../tenant.ts";
import { authorityIdsIn } from "./enrolment.ts";
import { clusterAuthorities } from "./observe.ts";
import { fieldsOf } from "./read.ts";

const signingPatienceMs = 25_000;

async function inTenant(
  services: ReconcilerServices,
  clusterId: string,
  work: (tenant: TenantApi) => Promise<void>,
): Promise<void> {
  const tenant = await openTenant(services, { id: clusterId });
  await work(tenant).finally(() => tenant.close());
}

/** kubeadm believes only a cluster-info that is signed for its token, and the node then keeps what that says. */
async function awaitSignature({ store }: ReconcilerServices, tenant: TenantApi, token: JoinTokenRecord): Promise<void> {
  const authorities = await clusterAuthorities(store, token.clusterId);
  for (const deadline = Date.now() + signingPatienceMs; Date.now() < deadline; await sleep(150)) {
    const clusterInfo = await tenant.read(clusterInfoRef);
    const published = readClusterInfo(clusterInfo);
    const trusted = authorityIdsIn(published?.authorities ?? [], authorities);
    const current = published?.endpoint === token.endpoint && token.authorityIds.every((id) => trusted.includes(id));
    if (current && `jws-kubeconfig-${token.id}` in fieldsOf(clusterInfo?.data)) return;
  }
  throw new AirfieldError(
    "unavailable",
    "The cluster has not published a current, signed cluster-info, so no node could join. " +
      "Its conditions say what is in the way.",
  );
}

// The API server's own words could quote the Secret: a webhook's refusal may say anything.
function withoutSecret(error: unknown): never {
  if (!(error instanceof KubernetesError)) throw error;
  const webhook = /webhook "[\w.-]+"/.exec(error.message)?.[0];
  const cause = error.status === 0 ? error.message : `HTTP ${error.status}${webhook ? `, from the ${webhook}` : ""}`;
  throw new AirfieldError("unavailable", `The cluster did not take the token (${cause}). See its conditions.`);
}

/** Puts a token into its cluster, and returns once a node could use it. */
export async function publishJoinToken(services: ReconcilerServices, key: JoinTokenKey): Promise<void> {
  const { store, keyring } = services;
  const token = await store.joinTokens.find(key);
  if (!token?.sealedSecret) throw new AirfieldError("conflict", "The token was revoked before it could be used.");
  const { clusterId, id, purpose, expiresAt } = token;
  const secret = keyring.unseal(token.sealedSecret, joinTokenContext(clusterId, id));
  await inTenant(services, clusterId, async (tenant) => {
    await tenant.apply(bootstrapTokenSecret({ id, secret }, purpose, expiresAt));
    await store.joinTokens.forgetSecret(key);
    if (purpose === "join") await awaitSignature(services, tenant, token);
  }).catch(withoutSecret);
}

/** Takes a token out of its cluster, if Postgres says that it is revoked. */
export async function withdrawJoinToken(services: ReconcilerServices, key: JoinTokenKey): Promise<void> {
  if (!(await services.store.joinTokens.find(key))?.revokedAt) return;
  await inTenant(services, key.clusterId, async (tenant) => {
    await tenant.delete(bootstrapTokenRef(key.id));
    await services.store.joinTokens.markWithdrawn(key);
  }).catch(withoutSecret);
}
