import { bootstrapTokenRef, bootstrapTokenSecret } from "@airfield/controlplane";
import type { JoinTokenKey } from "@airfield/db";
import { AirfieldError, joinTokenContext } from "@airfield/domain";
import { KubernetesError, type TenantApi } from "@airfield/k8s";
import type { ReconcilerServices } from "../services.ts";
import { openTenant, type TenantOptions } from "../tenant.ts";
import { awaitUsable } from "./usable.ts";

async function inTenant(
  services: ReconcilerServices,
  clusterId: string,
  work: (tenant: TenantApi) => Promise<void>,
  options?: TenantOptions,
): Promise<void> {
  const tenant = await openTenant(services, { id: clusterId }, options);
  await work(tenant).finally(() => tenant.close());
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
  await inTenant(services, clusterId, async (platform) => {
    await platform.apply(bootstrapTokenSecret({ id, secret }, purpose, expiresAt));
    await store.joinTokens.forgetSecret(key);
    const tryAs = (holder: TenantApi): Promise<void> => awaitUsable(services, { token, platform, holder });
    await inTenant(services, clusterId, tryAs, { token: `${id}.${secret}` });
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
