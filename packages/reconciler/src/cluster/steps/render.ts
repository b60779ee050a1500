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
import { konnectivitySocket } from "../../tenant/konnectivity.ts";
import { type ClusterContext, found } from "../context.ts";
import { transferInput } from "../operations/transfer/effects.ts";
import { resourcesByPlan } from "./resources.ts";

export async function wantedBundle(ctx: ClusterContext, spec: ClusterSpec = ctx.spec): Promise<Bundle> {
  const { cluster, vault, now } = ctx;
  const { store } = ctx.services;
  const { port, hostnames, capacity } = found(ctx.address, "the address");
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
    konnectivitySocket: await konnectivitySocket(ctx.services, cluster.id, spec),
    storageState: (await store.storage.get(cluster.id)).state,
    ...transferInput(cluster),
    resources: await resourcesByPlan(ctx),
    revokedAccessIds: await store.grants.revokedAccessIds(cluster.id, now),
  });
}
