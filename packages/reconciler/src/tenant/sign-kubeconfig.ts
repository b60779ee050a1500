import { personProfile } from "@airfield/controlplane";
import { conflict } from "@airfield/domain";
import { signPublicKey } from "@airfield/pki";
import type { ReconcilerServices } from "../ports.ts";
import { loadVault } from "./vault.ts";

/** Signs only what a grant in Postgres allows: being able to enqueue a job is not enough. */
export async function signKubeconfig(services: ReconcilerServices, grantId: string): Promise<{ certificate: string }> {
  const now = services.clock.now();
  const grant = await services.store.grants.find(grantId);
  if (grant === undefined || grant.revokedAt !== null || grant.expiresAt <= now) {
    throw conflict("The credential was withdrawn or ran out before it could be signed.");
  }
  const vault = await loadVault(services, grant.clusterId);
  const authority = vault.find("people-ca");
  if (!authority?.notAfter || authority.notAfter <= now) {
    throw conflict("The CA for people's credentials is missing or expired. See the cluster's conditions.");
  }
  // Rounded down, so that the certificate never outlives the grant by which it can be revoked.
  const lifetimeSeconds = Math.floor((grant.expiresAt.getTime() - now.getTime()) / 1000);
  const { username, role, accessId, publicKey } = grant;
  const profile = personProfile({ username, role, accessId, lifetimeSeconds });
  return { certificate: await signPublicKey({ profile, publicKey, signer: vault.open("people-ca"), now }) };
}
