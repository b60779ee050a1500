import { randomBytes } from "node:crypto";
import { currentTemplateRevision, leafNames, newId, parseClusterSpec } from "@airfield/domain";
import { createAuthority, generateKeyPair, issueCertificate } from "@airfield/pki";
import { leafPlans } from "../src/index.ts";

export const specOf = (input = {}) => parseClusterSpec(input).spec;
export const newAuthority = (commonName) => createAuthority({ commonName, lifetimeSeconds: 864_000, now: new Date() });

/** Everything that a control plane is rendered from, with real keys. */
export async function newCluster({ spec = specOf(), port = 7000, store = undefined, clusterCa = undefined } = {}) {
  const clusterId = newId("c");
  const signers = {
    "cluster-ca": clusterCa ?? (await newAuthority("cluster")),
    "people-ca": await newAuthority("people"),
    "front-proxy-ca": await newAuthority("front proxy"),
    datastore: store
      ? { certificate: store.signerCertificate, privateKey: store.signerKey }
      : await newAuthority("etcd"),
  };
  const address = "127.0.0.1";
  const issue = (name, lifetimeSeconds = 3600, hostnames = []) => {
    const { signer, profile } = leafPlans({ clusterId, spec, hostnames, address, datastoreUser: clusterId })[name];
    return issueCertificate({ profile: { ...profile, lifetimeSeconds }, signer: signers[signer], now: new Date() });
  };
  const issueAll = async (lifetimeSeconds = 3600) =>
    Object.fromEntries(await Promise.all(leafNames.map(async (name) => [name, await issue(name, lifetimeSeconds)])));
  const serviceAccount = await generateKeyPair();
  const input = {
    clusterId,
    spec,
    templateRevision: currentTemplateRevision,
    route: { port, hostnames: [], allowedCidrs: [] },
    address,
    datastore: {
      endpoints: store?.endpoints ?? ["https://127.0.0.1:2379"],
      caCertificate: store?.caCertificate ?? signers.datastore.certificate,
      prefix: `/${clusterId}/`,
    },
    trust: {
      "cluster-ca": [signers["cluster-ca"].certificate],
      "people-ca": [signers["people-ca"].certificate],
      "front-proxy-ca": [signers["front-proxy-ca"].certificate],
    },
    clusterSigner: signers["cluster-ca"],
    leaves: await issueAll(),
    serviceAccount: { signingKey: serviceAccount.privateKey, publicKeys: [serviceAccount.publicKey] },
    encryptionKey: randomBytes(32).toString("base64"),
    revokedAccessIds: [],
  };
  return { input, signers, issue, issueAll };
}
