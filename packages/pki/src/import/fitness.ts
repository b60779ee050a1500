import type { X509Certificate } from "node:crypto";
import { addSeconds } from "@airfield/domain";
import { usageOids } from "../inspect.ts";
import { signingCurves } from "../issue.ts";
import * as x509 from "../x509.ts";

interface Candidate {
  certificate: X509Certificate;
  parsed: x509.X509Certificate;
  now: Date;
}
type Check = (candidate: Candidate) => string | undefined;

const minRemainingSeconds = 86_400;
const rsaBits = { min: 2048, max: 8192 };
const anyUsageOid = "2.5.29.37.0";
const nameConstraintsOid = "2.5.29.30";
// Key usage, alternative names, basic constraints, name constraints, policies and extended key usage.
const understoodCriticalOids = ["2.5.29.15", "2.5.29.17", "2.5.29.19", nameConstraintsOid, "2.5.29.32", "2.5.29.37"];

const checks: readonly Check[] = [
  notAuthority,
  cannotSign,
  narrowUsage,
  constrainedNames,
  unknownCritical,
  weakKey,
  outOfDate,
];

/** Every reason why leaves from this certificate would not work in a cluster. */
export function authorityFaults(certificate: X509Certificate, now: Date): string[] {
  try {
    const parsed = new x509.X509Certificate(certificate.toString());
    return checks.flatMap((check) => check({ certificate, parsed, now }) ?? []);
  } catch {
    return ["Its extensions cannot be read. Issue the CA again with the standard ones only."];
  }
}

function notAuthority({ parsed }: Candidate): string | undefined {
  if (parsed.getExtension(x509.BasicConstraintsExtension)?.ca) return undefined;
  return 'Is not a CA. Use a certificate with the basic constraint "CA:TRUE".';
}

function cannotSign({ parsed }: Candidate): string | undefined {
  const extension = parsed.getExtension(x509.KeyUsagesExtension);
  if (extension === null || extension.usages & x509.KeyUsageFlags.keyCertSign) return undefined;
  return 'Its key usage does not allow signing certificates. Use a CA with "keyCertSign".';
}

function narrowUsage({ certificate: { keyUsage } }: Candidate): string | undefined {
  if (keyUsage === undefined || Object.values(usageOids).every((oid) => keyUsage.includes(oid))) return undefined;
  const hint = keyUsage.includes(anyUsageOid) ? ' (OpenSSL does not take "any" for them)' : "";
  return `Its extended key usage must name both "serverAuth" and "clientAuth"${hint}, or be absent.`;
}

function constrainedNames({ parsed }: Candidate): string | undefined {
  if (parsed.getExtension(nameConstraintsOid) === null) return undefined;
  return 'Has name constraints, but a cluster needs names such as "kubernetes" and its nodes\'. Use a CA without them.';
}

function unknownCritical({ parsed }: Candidate): string | undefined {
  const unknown = parsed.extensions.find(({ critical, type }) => critical && !understoodCriticalOids.includes(type));
  return unknown && `Has the critical extension ${unknown.type}, which clients may reject. Use a CA without it.`;
}

function weakKey({ certificate: { publicKey } }: Candidate): string | undefined {
  const { modulusLength = 0, namedCurve = "" } = publicKey.asymmetricKeyDetails ?? {};
  const type = publicKey.asymmetricKeyType;
  if (type === "rsa" && modulusLength >= rsaBits.min && modulusLength <= rsaBits.max) return undefined;
  if (type === "ec" && namedCurve in signingCurves) return undefined;
  const found = `${type} ${modulusLength || namedCurve}`.trim();
  return `Its key is ${found}. Use RSA of ${rsaBits.min} to ${rsaBits.max} bits, or ECDSA on P-256, P-384 or P-521.`;
}

function outOfDate({ certificate: { validFromDate, validToDate }, now }: Candidate): string | undefined {
  if (now < validFromDate) return `Is not valid until ${validFromDate.toISOString()}. Import it then.`;
  if (addSeconds(now, minRemainingSeconds) <= validToDate) return undefined;
  return `${validToDate < now ? "Expired" : "Expires"} at ${validToDate.toISOString()}. Use a CA with at least a day left.`;
}
