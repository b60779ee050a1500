import type { NewCredential } from "@airfield/db";
import {
  type AuthorityInput,
  type CertifiedKey,
  type CredentialSlot,
  credentialContext,
  refuseField,
} from "@airfield/domain";
import { importAuthority, inspectCertificate } from "@airfield/pki";
import type { Call } from "../call.ts";

export function readAuthority(call: Call, { certificate, privateKey, pkcs12, password }: AuthorityInput): CertifiedKey {
  if (pkcs12 !== undefined && certificate === undefined && privateKey === undefined) {
    return importAuthority({ pkcs12: Buffer.from(pkcs12, "base64"), password: password ?? "" }, call.clock.now());
  }
  if (pkcs12 === undefined && certificate !== undefined && privateKey !== undefined) {
    return importAuthority({ certificate, privateKey, password }, call.clock.now());
  }
  throw refuseField("certificateAuthority", "Give either certificate and privateKey in PEM, or pkcs12 alone.");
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
