import { createPublicKey } from "node:crypto";
import { platformUsers, probeIdentity } from "@airfield/controlplane";
import type { CertifiedKey } from "@airfield/domain";
import { KubernetesError, type TenantApi } from "@airfield/k8s";
import { signPublicKey } from "@airfield/pki";
import type { ReconcilerServices } from "../ports.ts";
import { withTenant } from "./open.ts";
import type { Vault } from "./vault.ts";

/** Whether the API servers take a client that `signer` has signed: an answer for each of enough connections to meet all. */
export async function trusts(
  services: ReconcilerServices,
  cluster: { id: string; replicas: number },
  vault: Vault,
  role: "cluster-ca" | "front-proxy-ca",
  signer: CertifiedKey,
): Promise<boolean[]> {
  const { privateKey } = vault.open("platform-admin");
  const chain = await signPublicKey({
    profile: {
      commonName: role === "cluster-ca" ? probeIdentity.user : platformUsers.frontProxy,
      organizations: [],
      usages: ["client"],
      names: [],
      lifetimeSeconds: 300,
    },
    publicKey: createPublicKey(privateKey).export({ type: "spki", format: "pem" }).toString(),
    signer,
    now: services.clock.now(),
  });
  // Without its chain, which could lead to another CA that is trusted.
  const [certificate = ""] = chain.split(/(?=-----BEGIN)/);
  const probe = async (tenant: TenantApi): Promise<boolean> => {
    try {
      await tenant.text({ path: "/version", headers: { "x-remote-user": probeIdentity.user } });
      return true;
    } catch (error) {
      if (error instanceof KubernetesError && [401, 403].includes(error.status)) return error.status === 403;
      throw error;
    }
  };
  const options = { vault, client: { certificate, privateKey }, timeoutMs: 5000 };
  return Promise.all(
    Array.from({ length: 4 * cluster.replicas - 3 }, () => withTenant(services, cluster.id, probe, options)),
  );
}
