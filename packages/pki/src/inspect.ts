import { X509Certificate } from "node:crypto";
// If `toLegacyObject` runs before this module is loaded, Node 24 leaves it without `createSecureContext`.
import "node:tls";
import type { CertificateProfile } from "@airfield/domain";
import { nameSet } from "./names.ts";
import { rememberingRecent } from "./recent.ts";

export const usageOids = { server: "1.3.6.1.5.5.7.3.1", client: "1.3.6.1.5.5.7.3.2" } as const;

export interface CertificateFacts {
  /** For people to read; compare `commonName` and `organizations` instead. */
  subject: string;
  commonName: string;
  organizations: string[];
  names: string[];
  usages: CertificateProfile["usages"];
  notBefore: Date;
  notAfter: Date;
  /** SHA-256 of the certificate, in lower-case hex. */
  fingerprint: string;
  authority: boolean;
}

export const parseCertificate = rememberingRecent(64, (pem) => new X509Certificate(pem));

/** Describes the first certificate in a PEM text. */
export function inspectCertificate(pem: string): CertificateFacts {
  const certificate = parseCertificate(pem);
  const { subject } = certificate.toLegacyObject();
  return {
    subject: (certificate.subject ?? "").replaceAll("\n", ", "),
    commonName: [subject?.CN ?? []].flat().at(-1) ?? "",
    organizations: [subject?.O ?? []].flat(),
    names: alternativeNames(certificate),
    usages: (["server", "client"] as const).filter((usage) => certificate.keyUsage?.includes(usageOids[usage])),
    notBefore: certificate.validFromDate,
    notAfter: certificate.validToDate,
    fingerprint: certificate.fingerprint256.replaceAll(":", "").toLowerCase(),
    authority: certificate.ca,
  };
}

export function isSignedBy(certificate: X509Certificate, signer: X509Certificate): boolean {
  return certificate.checkIssued(signer) && certificate.verify(signer.publicKey);
}

// Node escapes commas inside an entry, so the split is safe.
function alternativeNames(certificate: X509Certificate): string[] {
  const entries = certificate.subjectAltName?.split(", ") ?? [];
  return nameSet(entries.flatMap((entry) => /^(?:DNS|IP Address):(.+)$/.exec(entry)?.[1] ?? []));
}
