import { createHmac, createPrivateKey, type KeyObject, X509Certificate } from "node:crypto";
import { isAirfieldError, refuseField } from "@airfield/domain";
import forge from "node-forge";
import { type Asn1, bytesOf, childAt, childrenOf, iterationsOf, limitIterations, oidOf } from "./encryption.ts";

// node-forge's own reader is not used: it fails on a non-ASCII password under PBES2, does not keep a certificate's
// signed bytes, and bounds each key derivation but not their sum. Its ciphers and derivations do the work.
interface ForgeInternals {
  pkcs12: { generateKey: (...parameters: [string, Bytes, number, number, number, forge.md.MessageDigest]) => Bytes };
  pki: { pbe: { getCipher: (oid: string, parameters: Asn1, password: string) => forge.cipher.BlockCipher } };
}
type Bytes = forge.util.ByteStringBuffer;
const internals = forge as unknown as ForgeInternals;

const maxIterations = 300_000;
const macKeyPurpose = 3;
const oids = {
  encryptedData: "1.2.840.113549.1.7.6",
  pbes2: "1.2.840.113549.1.5.13",
  keyBag: "1.2.840.113549.1.12.10.1.1",
  shroudedKeyBag: "1.2.840.113549.1.12.10.1.2",
  certificateBag: "1.2.840.113549.1.12.10.1.3",
};
const macDigests: Record<string, "sha1" | "sha256" | "sha384" | "sha512"> = {
  "1.3.14.3.2.26": "sha1",
  "2.16.840.1.101.3.4.2.1": "sha256",
  "2.16.840.1.101.3.4.2.2": "sha384",
  "2.16.840.1.101.3.4.2.3": "sha512",
};

interface Opening {
  password: string;
  field: string;
  /** Counts a key derivation against the limit, and returns its iterations. */
  charge(parameters: Asn1): number;
}

export function readPkcs12(
  file: Uint8Array,
  password: string,
  field: string,
): { certificates: X509Certificate[]; key: KeyObject } {
  const fileField = `${field}.pkcs12`;
  let spent = 0;
  const charge = (parameters: Asn1): number => {
    const iterations = iterationsOf(parameters, fileField);
    spent += iterations;
    limitIterations(spent, maxIterations, fileField);
    return iterations;
  };
  try {
    const opening = { password, field, charge };
    const bags = readBags(forge.asn1.fromDer(Buffer.from(file).toString("binary")), opening);
    const certificates = bags
      .filter((bag) => oidOf(childAt(bag, 0)) === oids.certificateBag)
      .map((bag) => new X509Certificate(Buffer.from(bytesOf(childAt(bag, 1, 0, 1, 0)), "binary")));
    const keys = bags.flatMap((bag) => readKey(bag, opening) ?? []);
    const [key] = keys;
    if (key !== undefined && keys.length === 1 && certificates.length > 0) return { certificates, key };
    const found = `${keys.length} private keys and ${certificates.length} certificates`;
    throw refuseField(fileField, `Holds ${found}. Export the CA's certificate together with its one key.`);
  } catch (error) {
    if (isAirfieldError(error)) throw error;
    throw refuseField(fileField, "Is not a PKCS#12 file that can be read. Export it again with OpenSSL's defaults.");
  }
}

function readBags(pfx: Asn1, opening: Opening): Asn1[] {
  const content = bytesOf(childAt(pfx, 1, 1, 0));
  const mac = childrenOf(pfx)[2];
  if (mac !== undefined) verifyMac(mac, content, opening);
  return childrenOf(forge.asn1.fromDer(content)).flatMap((safe) => {
    const body = childAt(safe, 1, 0);
    const encrypted = oidOf(childAt(safe, 0)) === oids.encryptedData;
    const bags = encrypted ? decrypt(childAt(body, 1, 1), childAt(body, 1, 2), opening) : bytesOf(body);
    return childrenOf(forge.asn1.fromDer(bags));
  });
}

function readKey(bag: Asn1, opening: Opening): KeyObject | undefined {
  const type = oidOf(childAt(bag, 0));
  if (type !== oids.keyBag && type !== oids.shroudedKeyBag) return undefined;
  const body = childAt(bag, 1, 0);
  const der =
    type === oids.keyBag ? forge.asn1.toDer(body).getBytes() : decrypt(childAt(body, 0), childAt(body, 1), opening);
  return createPrivateKey({ key: Buffer.from(der, "binary"), format: "der", type: "pkcs8" });
}

function verifyMac(mac: Asn1, content: string, { password, field, charge }: Opening): void {
  const digest = macDigests[oidOf(childAt(mac, 0, 0, 0))];
  if (digest === undefined) throw new Error("Unknown MAC algorithm.");
  const hash = forge.md[digest].create();
  const salt = forge.util.createBuffer(bytesOf(childAt(mac, 1)));
  const key = internals.pkcs12.generateKey(password, salt, macKeyPurpose, charge(mac), hash.digestLength, hash);
  const actual = createHmac(digest, Buffer.from(key.getBytes(), "binary")).update(content, "binary").digest("binary");
  if (actual !== bytesOf(childAt(mac, 0, 1))) throw wrongPassword(field);
}

function decrypt(algorithm: Asn1, ciphertext: Asn1, { password, field, charge }: Opening): string {
  charge(algorithm);
  const scheme = oidOf(childAt(algorithm, 0));
  // PBES2 hashes the password's UTF-8 bytes; the older schemes hash its UTF-16 code units.
  const secret = scheme === oids.pbes2 ? Buffer.from(password).toString("binary") : password;
  const cipher = internals.pki.pbe.getCipher(scheme, childAt(algorithm, 1), secret);
  cipher.update(forge.util.createBuffer(bytesOf(ciphertext)));
  if (!cipher.finish()) throw wrongPassword(field);
  return cipher.output.getBytes();
}

function wrongPassword(field: string): Error {
  return refuseField(`${field}.password`, "Does not open the PKCS#12 file. Check the password.");
}
