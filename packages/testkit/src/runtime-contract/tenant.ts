import { randomBytes } from "node:crypto";
import { leafPlans, renderControlPlane, renderKubeconfig } from "@airfield/controlplane";
import type { DatastoreConnection } from "@airfield/domain";
import {
  type CertifiedKey,
  currentTemplateRevision,
  hostPort,
  type LeafName,
  newId,
  type OwnEndpoint,
  parseClusterSpec,
  type RenderedRoute,
  type Rendering,
  type RuntimeCapacity,
} from "@airfield/domain";
import { createAuthority, generateKeyPair, issueCertificate } from "@airfield/pki";

export interface Tenant {
  id: string;
  /** Its own port. */
  endpoint: { host: string; port: number };
  /** In its certificate, and routed only when a rendering says so. */
  hostname: string;
  authority: string;
  admin: CertifiedKey;
  kubeconfig: string;
  rendering(spec?: object, route?: Partial<RenderedRoute>): Rendering;
}

const lifetimeSeconds = 3600;

/** The keys of one control plane. It uses the store as its admin, under a prefix of its own. */
export async function createTenantAt(
  id: string,
  { address, port }: Pick<OwnEndpoint, "address" | "port">,
  etcd: DatastoreConnection,
  certifiedSpec: object = {},
): Promise<Tenant> {
  const now = new Date();
  const hostname = `${id}.example.test`;
  const signer = await createAuthority({ commonName: id, lifetimeSeconds, now });
  const { certificate: authority } = signer;
  const proxySigner = await createAuthority({ commonName: "front-proxy", lifetimeSeconds, now });
  const serviceAccount = await generateKeyPair();
  const encryptionKey = randomBytes(32).toString("base64");
  const plans = leafPlans({
    clusterId: id,
    spec: parseClusterSpec(certifiedSpec).spec,
    hostnames: [hostname],
    address,
    datastoreUser: id,
  });
  const issued = Object.entries(plans).map(async ([name, plan]) => [
    name,
    plan.signer === "datastore"
      ? { certificate: etcd.adminCertificate, privateKey: etcd.adminKey }
      : await issueCertificate({
          profile: { ...plan.profile, lifetimeSeconds },
          signer: plan.signer === "front-proxy-ca" ? proxySigner : signer,
          now,
        }),
  ]);
  const leaves: Record<LeafName, CertifiedKey> = Object.fromEntries(await Promise.all(issued));
  const admin = leaves["platform-admin"];
  const server = `https://${hostPort(address, port)}`;
  return {
    id,
    endpoint: { host: address, port },
    hostname,
    authority,
    admin,
    kubeconfig: renderKubeconfig({ name: id, server, trustBundle: authority, user: admin }),
    rendering: (spec = {}, route = {}) =>
      renderControlPlane({
        clusterId: id,
        spec: parseClusterSpec(spec).spec,
        templateRevision: currentTemplateRevision,
        route: { port, hostnames: [], allowedCidrs: [], ...route },
        address,
        datastore: { endpoints: etcd.endpoints, caCertificate: etcd.caCertificate, prefix: `/${id}` },
        trust: { "cluster-ca": [authority], "people-ca": [authority], "front-proxy-ca": [proxySigner.certificate] },
        clusterSigner: signer,
        leaves,
        serviceAccount: { signingKey: serviceAccount.privateKey, publicKeys: [serviceAccount.publicKey] },
        encryptionKey,
        revokedAccessIds: [],
      }),
  };
}

export function createTenant(capacity: RuntimeCapacity, etcd: DatastoreConnection, portIndex = 0): Promise<Tenant> {
  return createTenantAt(newId("c"), { address: capacity.address, port: capacity.clusterPorts.first + portIndex }, etcd);
}
