import { renderBundle } from "@airfield/controlplane";
import {
  type AuthorityName,
  authorityNames,
  type Bundle,
  type CertifiedKey,
  type ClusterSpec,
  type LeafName,
  leafNames,
} from "@airfield/domain";
import { konnectivitySocket } from "../apply/konnectivity.ts";
import { resourcesByPlan } from "../regions/resources.ts";
import { transferInput } from "../transfers/effects.ts";
import { found, type ProvisionPass } from "./provision-pass.ts";

export async function wantedBundle(pass: ProvisionPass, spec: ClusterSpec = pass.spec): Promise<Bundle> {
  const { cluster, vault, now } = pass;
  const { store } = pass.services;
  const { port, hostnames, capacity } = found(pass.address, "the address");
  const { datastore, prefix } = found(await store.placements.activeFor(cluster.id), "the placement");
  const trust = Object.fromEntries(authorityNames.map((name) => [name, vault.trusted(name)]));
  const leaves = Object.fromEntries(leafNames.map((name) => [name, vault.open(name)]));
  return renderBundle({
    clusterId: cluster.id,
    spec,
    templateRevision: cluster.templateRevision,
    route: { port, hostnames, allowedCidrs: spec.endpoint.allowedCidrs },
    address: capacity.address,
    datastore: { endpoints: datastore.endpoints, caCertificate: datastore.caCertificate, prefix },
    trust: trust as Record<AuthorityName, string[]>,
    clusterSigner: vault.open("cluster-ca"),
    leaves: leaves as Record<LeafName, CertifiedKey>,
    serviceAccount: {
      signingKey: vault.open("service-account-key").privateKey,
      publicKeys: vault.trusted("service-account-key"),
    },
    encryptionKey: vault.open("encryption-key").privateKey,
    konnectivitySocket: await konnectivitySocket(pass.services, cluster.id, spec),
    storageState: (await store.storage.get(cluster.id)).state,
    ...transferInput(cluster),
    resources: await resourcesByPlan(pass),
    revokedAccessIds: await store.grants.revokedAccessIds(cluster.id, now),
  });
}
