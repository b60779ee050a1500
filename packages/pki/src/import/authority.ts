import { createPublicKey, type KeyObject, sign, verify, type X509Certificate } from "node:crypto";
import { type CertifiedKey, refuseField, refuseFields } from "@airfield/domain";
import { isSignedBy } from "../inspect.ts";
import { authorityFaults } from "./fitness.ts";
import { readPemCertificates, readPemKey } from "./pem.ts";
import { readPkcs12 } from "./pkcs12.ts";

export type AuthoritySource =
  | { certificate: string; privateKey: string; password?: string | undefined }
  | { pkcs12: Uint8Array; password?: string | undefined };

const maxInputBytes = 64 * 1024;
const maxPasswordBytes = 1000;
const maxCertificates = 10;

/** Checks a CA that a user brings. Returns its certificate followed by its chain, and its key as plain PKCS#8. */
export function importAuthority(source: AuthoritySource, now: Date, field = "certificateAuthority"): CertifiedKey {
  for (const [name, value] of Object.entries(source)) {
    const limit = name === "password" ? maxPasswordBytes : maxInputBytes;
    if (Buffer.byteLength(value ?? "") > limit) throw refuseField(`${field}.${name}`, `Is larger than ${limit} bytes.`);
  }
  const password = source.password ?? "";
  const certificateField = `${field}.${"pkcs12" in source ? "pkcs12" : "certificate"}`;
  const keyField = `${field}.${"pkcs12" in source ? "pkcs12" : "privateKey"}`;
  const { certificates, key } =
    "pkcs12" in source
      ? readPkcs12(source.pkcs12, password, field)
      : {
          certificates: readPemCertificates(source.certificate, certificateField),
          key: readPemKey(source.privateKey, password, field),
        };
  if (certificates.length > maxCertificates) {
    throw refuseField(certificateField, `Holds over ${maxCertificates} certificates. Give only the CA and its chain.`);
  }

  const mismatch = refuseField(keyField, "The key does not belong to the certificate. Give the CA's own key.");
  const authority = certificates.find((certificate) => certificate.checkPrivateKey(key));
  if (authority === undefined) throw mismatch;
  const faults = authorityFaults(authority, now);
  if (faults.length > 0) throw refuseFields(faults.map((message) => ({ field: certificateField, message })));
  if (!signsCorrectly(key)) throw mismatch;

  return {
    certificate: orderChain(authority, certificates, certificateField).join(""),
    privateKey: key.export({ type: "pkcs8", format: "pem" }).toString(),
  };
}

// A key file carries its own public half, and only that half is compared with the certificate.
function signsCorrectly(key: KeyObject): boolean {
  const message = Buffer.from("airfield");
  return verify("sha256", message, createPublicKey(key), sign("sha256", message, key));
}

function orderChain(authority: X509Certificate, given: X509Certificate[], field: string): X509Certificate[] {
  const chain = [authority];
  const unused = (): X509Certificate[] => given.filter(({ raw }) => !chain.some((link) => link.raw.equals(raw)));
  for (const link of chain) {
    const parent = unused().find((candidate) => isSignedBy(link, candidate));
    if (parent !== undefined) chain.push(parent);
  }
  const [stray] = unused();
  if (stray === undefined) return chain;
  throw refuseField(field, `${JSON.stringify(stray.subject)} is not part of the CA's chain. Leave it out.`);
}
