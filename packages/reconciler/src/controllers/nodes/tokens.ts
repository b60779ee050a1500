import { bootstrapTokenRef, bootstrapTokenSecret } from "@airfield/controlplane";
import type { JoinTokenKey } from "@airfield/db";
import { AirfieldError, joinTokenContext } from "@airfield/domain";
import { KubernetesError, type TenantApi } from "@airfield/k8s";
import type { ReconcilerServices } from "../../ports.ts";
import { withTenant } from "../../tenant/open.ts";
import { safeCause } from "../../tenant/safe-cause.ts";
import { awaitUsable } from "./usable.ts";

function withoutSecret(error: unknown): never {
  if (!(error instanceof KubernetesError)) throw error;
  const cause = safeCause(error);
  throw new AirfieldError("unavailable", `The cluster did not take the token (${cause}). See its conditions.`);
}

/** Puts a token into its cluster, and returns once a node could use it. */
export async function publishJoinToken(services: ReconcilerServices, key: JoinTokenKey): Promise<void> {
  const { store, keyring } = services;
  const token = await store.joinTokens.find(key);
  if (!token?.sealedSecret) throw new AirfieldError("conflict", "The token was revoked before it could be used.");
  const { clusterId, id, purpose, expiresAt } = token;
  const secret = keyring.unseal(token.sealedSecret, joinTokenContext(clusterId, id));
  const publish = async (platform: TenantApi): Promise<void> => {
    await platform.apply(bootstrapTokenSecret({ id, secret }, purpose, expiresAt));
    await store.joinTokens.forgetSecret(key);
    const tryIt = (holder: TenantApi): Promise<void> => awaitUsable(services, { token, platform, holder });
    await withTenant(services, clusterId, tryIt, { token: `${id}.${secret}` });
  };
  await withTenant(services, clusterId, publish).catch(withoutSecret);
}

/** Takes a token out of its cluster, if Postgres says that it is revoked. */
export async function withdrawJoinToken(services: ReconcilerServices, key: JoinTokenKey): Promise<void> {
  if (!(await services.store.joinTokens.find(key))?.revokedAt) return;
  await withTenant(services, key.clusterId, (tenant) => tenant.delete(bootstrapTokenRef(key.id))).catch(withoutSecret);
  await services.store.joinTokens.markWithdrawn(key);
}

interface Revoked {
  id: string;
  tokens: JoinTokenKey[];
}

/** By cluster, so that one which does not answer holds up no other. */
export async function revokedTokens({ store }: ReconcilerServices, now: Date): Promise<Revoked[]> {
  const pending = Map.groupBy(await store.joinTokens.awaitingWithdrawal(now), ({ clusterId }) => clusterId);
  const serving = pending.size > 0 ? await store.sleepers.serving() : [];
  return [...pending].filter(([id]) => serving.includes(id)).map(([id, tokens]) => ({ id, tokens }));
}

export async function withdrawJoinTokens(services: ReconcilerServices, { tokens }: Revoked): Promise<void> {
  for (const token of tokens) await withdrawJoinToken(services, token);
}

/** Their deny rules can then go. */
export async function settleJoinTokens({ store }: ReconcilerServices): Promise<void> {
  const clusterIds = await store.revocations.settleJoinTokens();
  if (clusterIds.length > 0) await store.schedule.requeue(...clusterIds);
}
