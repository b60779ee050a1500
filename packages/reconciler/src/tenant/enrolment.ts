import { X509Certificate } from "node:crypto";
import { readClusterInfo } from "@airfield/controlplane";
import type { CredentialRecord, JoinTokenRecord, NodeRecord } from "@airfield/db";
import type { JsonObject } from "@airfield/domain";
import { entriesOf, fieldsOf } from "./read-nodes.ts";

export const requestKind = { apiVersion: "certificates.k8s.io/v1", kind: "CertificateSigningRequest" };
export const fromKubelets = { fieldSelector: "spec.signerName=kubernetes.io/kube-apiserver-client-kubelet" };

/** A kubelet's request for a certificate, made with a token and granted. */
export interface Bootstrap {
  nodeName: string;
  tokenId: string;
  certificate: X509Certificate;
  at: Date;
}

export interface Evidence {
  clusterInfo: JsonObject | undefined;
  tokens: readonly Pick<JoinTokenRecord, "id" | "purpose" | "endpoint" | "authorityIds">[];
  authorities: readonly Pick<CredentialRecord, "id" | "publicPart">[];
}

/** kubeadm reads cluster-info some seconds before the kubelet asks for its certificate. */
const joinTimeMs = 30_000;

function certificateOf(pem: string | Buffer): X509Certificate | undefined {
  try {
    return new X509Certificate(pem);
  } catch {
    // Not granted yet, or written by the tenant.
    return undefined;
  }
}

export function bootstrapOf({ metadata, spec, status }: JsonObject): Bootstrap | undefined {
  const tokenId = /^system:bootstrap:(\w+)$/.exec(String(fieldsOf(spec).username))?.[1];
  const certificate = certificateOf(Buffer.from(String(fieldsOf(status).certificate), "base64"));
  const nodeName = /^CN=system:node:(.+)$/m.exec(certificate?.subject ?? "")?.[1];
  const at = new Date(String(fieldsOf(metadata).creationTimestamp));
  return tokenId && certificate && nodeName ? { nodeName, tokenId, certificate, at } : undefined;
}

/** The ids of the stored CAs that are among these certificates. */
export function authorityIdsIn(certificates: readonly string[], authorities: Evidence["authorities"]): string[] {
  const fingerprints = certificates.map((pem) => certificateOf(pem)?.fingerprint256);
  return authorities.flatMap(({ id, publicPart }) =>
    fingerprints.includes(new X509Certificate(publicPart).fingerprint256) ? [id] : [],
  );
}

function lastChangeOf(clusterInfo: JsonObject | undefined): number {
  const writers = entriesOf(fieldsOf(clusterInfo?.metadata).managedFields);
  const writer = writers.find(({ fieldsV1 }) => "f:kubeconfig" in fieldsOf(fieldsOf(fieldsV1)["f:data"]));
  return writer ? Date.parse(String(writer.time)) : Number.POSITIVE_INFINITY;
}

/** A move takes endpoint and CAs from its command, a join from cluster-info as it was at the time. */
function givenTo(bootstrap: Bootstrap, evidence: Evidence): { endpoint: string | null; authorityIds: string[] } {
  const token = evidence.tokens.find(({ id }) => id === bootstrap.tokenId);
  if (token?.purpose === "move") return token;
  const published = readClusterInfo(evidence.clusterInfo);
  if (published && bootstrap.at.getTime() > lastChangeOf(evidence.clusterInfo) + joinTimeMs) {
    return { endpoint: published.endpoint, authorityIds: authorityIdsIn(published.authorities, evidence.authorities) };
  }
  const unchanged = token !== undefined && token.endpoint === published?.endpoint;
  return { endpoint: unchanged ? token.endpoint : null, authorityIds: token?.authorityIds ?? [] };
}

/** Kubernetes keeps no record of what a kubelet dials or trusts, so it is worked out from how it got its certificate. */
export function enrolmentOf(bootstrap: Bootstrap, evidence: Evidence): Omit<NodeRecord, "facts"> {
  const { endpoint, authorityIds } = givenTo(bootstrap, evidence);
  const signer = evidence.authorities.find(
    ({ id, publicPart }) =>
      authorityIds.includes(id) && bootstrap.certificate.verify(new X509Certificate(publicPart).publicKey),
  );
  return { endpoint, authorityId: signer?.id ?? null, enrolledAt: bootstrap.at };
}
