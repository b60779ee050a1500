import { X509Certificate } from "node:crypto";
import type { NewCredential } from "@airfield/db";
import {
  type AuthorityInput,
  type CertifiedKey,
  type CredentialSlot,
  credentialContext,
  refuseField,
} from "@airfield/domain";
import { inspectCertificate, splitCertificates } from "@airfield/pki";
import type { Call } from "../call.ts";
import { readAside } from "../reading/read-aside.ts";

export async function readAuthority(
  call: Call,
  { certificate, privateKey, pkcs12, password }: AuthorityInput,
): Promise<CertifiedKey> {
  if (pkcs12 !== undefined && certificate === undefined && privateKey === undefined) {
    return readAside(
      call,
      "importAuthority",
      { pkcs12: Buffer.from(pkcs12, "base64"), password: password ?? "" },
      call.clock.now(),
    );
  }
  if (pkcs12 === undefined && certificate !== undefined && privateKey !== undefined) {
    return readAside(call, "importAuthority", { certificate, privateKey, password }, call.clock.now());
  }
  throw refuseField("certificateAuthority", "Give either certificate and privateKey in PEM, or pkcs12 alone.");
}

export function chainWarnings({ certificate }: CertifiedKey): string[] {
  const last = new X509Certificate(splitCertificates(certificate).at(-1) ?? "");
  if (last.checkIssued(last)) return [];
  const cause =
    "The chain ends before its root, so clients built on OpenSSL, such as Node's, cannot verify the cluster.";
  return [`certificateAuthority: ${cause} Give the whole chain.`];
}

export function sealAuthority(
  call: Call,
  clusterId: string,
  authority: CertifiedKey,
  slot: CredentialSlot,
): NewCredential {
  return {
    name: "cluster-ca",
    slot,
    publicPart: authority.certificate,
    sealedKey: call.sealer.seal(authority.privateKey, credentialContext(clusterId, "cluster-ca")),
    notAfter: inspectCertificate(authority.certificate).notAfter,
    renewAt: null,
    reason: `Imported by ${call.actor.name}.`,
    issuedAt: call.clock.now(),
  };
}
