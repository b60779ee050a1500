import type { CertificateProfile } from "@airfield/domain";
import { type CertificateFacts, inspectCertificate, isSignedBy, parseCertificate } from "./inspect.ts";
import { backdateSeconds } from "./issue.ts";
import { nameSet } from "./names.ts";

export interface RenewalReason {
  code:
    | "missing"
    | "unreadable"
    | "signerChanged"
    | "subjectDiffers"
    | "usagesDiffer"
    | "namesDiffer"
    | "notYetValid"
    | "due";
  /** The part of the certificate that is not as wanted. */
  field: string;
  message: string;
}

export interface RenewalQuestion {
  /** The lifetime is not compared: a new setting applies from the next renewal. */
  profile: Omit<CertificateProfile, "lifetimeSeconds"> & { lifetimeSeconds?: number };
  certificate: string | undefined;
  signerCertificate: string;
  now: Date;
}

type Case = RenewalQuestion & { certificate: string; issued: CertificateFacts };
type Check = (facts: Case) => RenewalReason | undefined;

const renewalShare = 2 / 3;
const jitterShare = 0.03;

const checks: readonly Check[] = [signerChanged, subjectDiffers, usagesDiffer, namesDiffer, notYetValid, due];

/** Why a leaf has to be issued now, or undefined when the one there is will do. */
export function renewalReason(question: RenewalQuestion): RenewalReason | undefined {
  const { certificate } = question;
  if (certificate === undefined) return { code: "missing", field: "certificate", message: "First issue." };
  let issued: CertificateFacts;
  try {
    issued = inspectCertificate(certificate);
  } catch {
    return { code: "unreadable", field: "certificate", message: "The stored certificate could not be read." };
  }
  return checks.map((check) => check({ ...question, certificate, issued })).find((reason) => reason !== undefined);
}

/** Two thirds into the life, less a jitter that the certificate itself fixes, so that a fleet does not renew at once. */
export function renewalTime(certificate: string): Date {
  const { validFromDate: notBefore, validToDate: notAfter, fingerprint256 } = parseCertificate(certificate);
  const end = notAfter.getTime();
  const afterBackdating = notBefore.getTime() + backdateSeconds * 1000;
  const start = afterBackdating < end ? afterBackdating : notBefore.getTime();
  const jitter = (Number.parseInt(fingerprint256.replaceAll(":", "").slice(0, 8), 16) / 2 ** 32) * jitterShare;
  return new Date(start + (end - start) * (renewalShare - jitter));
}

/** The renewal time, or undefined for a leaf that ends with its signer: a new one would last no longer. */
export function nextRenewal(certificate: string, signerCertificate: string): Date | undefined {
  const endsSooner = parseCertificate(certificate).validToDate < parseCertificate(signerCertificate).validToDate;
  return endsSooner ? renewalTime(certificate) : undefined;
}

function signerChanged({ certificate, signerCertificate }: Case): RenewalReason | undefined {
  if (isSignedBy(parseCertificate(certificate), parseCertificate(signerCertificate))) return undefined;
  return { code: "signerChanged", field: "issuer", message: "The signing CA changed." };
}

function subjectDiffers({ profile, issued }: Case): RenewalReason | undefined {
  const parts = ({ commonName, organizations }: Case["profile"]): string[] => [
    `CN=${commonName}`,
    ...organizations.map((organization) => `O=${organization}`),
  ];
  const change = describeChange(parts(issued), parts(profile));
  return change ? { code: "subjectDiffers", field: "subject", message: `The subject changed: ${change}.` } : undefined;
}

function usagesDiffer({ profile, issued }: Case): RenewalReason | undefined {
  const change = describeChange(issued.usages, profile.usages);
  return change ? { code: "usagesDiffer", field: "usages", message: `The usages changed: ${change}.` } : undefined;
}

function namesDiffer({ profile, issued }: Case): RenewalReason | undefined {
  const change = describeChange(issued.names, nameSet(profile.names));
  return change ? { code: "namesDiffer", field: "names", message: `The names changed: ${change}.` } : undefined;
}

function notYetValid({ issued, now }: Case): RenewalReason | undefined {
  if (issued.notBefore <= now) return undefined;
  return { code: "notYetValid", field: "notBefore", message: "It was issued by a clock that ran ahead." };
}

function due({ certificate, signerCertificate, issued, now }: Case): RenewalReason | undefined {
  const time = nextRenewal(certificate, signerCertificate);
  if (time === undefined || now < time) return undefined;
  const message = now < issued.notAfter ? "Two thirds of its life had passed." : "It had expired.";
  return { code: "due", field: "notAfter", message };
}

/** Empty when both are the same set. */
function describeChange(issued: readonly string[], wanted: readonly string[]): string {
  const added = wanted.filter((item) => !issued.includes(item));
  const removed = issued.filter((item) => !wanted.includes(item));
  return Object.entries({ added, removed })
    .flatMap(([verb, items]) => (items.length === 0 ? [] : `${verb} ${items.join(", ")}`))
    .join("; ");
}
