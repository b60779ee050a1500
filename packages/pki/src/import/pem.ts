import { createPrivateKey, type KeyObject, X509Certificate } from "node:crypto";
import { isAirfieldError, refuseField } from "@airfield/domain";
import forge from "node-forge";
import { splitCertificates } from "../trust.ts";
import { childAt, iterationsOf, limitIterations } from "./encryption.ts";

const maxIterations = 1_000_000;
const keyBlock = /-----BEGIN ((?:RSA |EC |ENCRYPTED )?PRIVATE KEY)-----([\s\S]*?)-----END \1-----/g;

export function readPemCertificates(text: string, field: string): X509Certificate[] {
  const blocks = splitCertificates(unindent(text));
  if (blocks.length === 0) {
    throw refuseField(field, 'Holds no certificate. Give PEM text with a "BEGIN CERTIFICATE" block.');
  }
  try {
    if (blocks.length !== text.split("-----BEGIN CERTIFICATE-----").length - 1) throw new Error("A block is cut off.");
    return blocks.map((block) => new X509Certificate(block));
  } catch {
    throw refuseField(field, "A certificate in it is damaged. Copy the whole file again.");
  }
}

export function readPemKey(text: string, password: string, field: string): KeyObject {
  const keyField = `${field}.privateKey`;
  const blocks = [...unindent(text).matchAll(keyBlock)];
  const [block, label, body = ""] = blocks[0] ?? [];
  if (block === undefined || blocks.length > 1) {
    throw refuseField(keyField, `Holds ${blocks.length} private keys. Give one, as PEM (PKCS#1, SEC1 or PKCS#8).`);
  }
  const encrypted = label === "ENCRYPTED PRIVATE KEY" || body.includes("DEK-Info:");
  if (encrypted && password === "") throw refuseField(`${field}.password`, "The key is encrypted. Give its password.");
  try {
    if (label === "ENCRYPTED PRIVATE KEY") {
      const algorithm = childAt(forge.asn1.fromDer(Buffer.from(body, "base64").toString("binary")), 0);
      limitIterations(iterationsOf(algorithm, keyField), maxIterations, keyField);
    }
    return createPrivateKey({ key: block, passphrase: password });
  } catch (error) {
    if (isAirfieldError(error)) throw error;
    throw encrypted
      ? refuseField(`${field}.password`, "Does not open the key. Check it, or export the key again with AES.")
      : refuseField(keyField, "The key is damaged. Copy the whole file again.");
  }
}

// Text pasted from YAML or from Windows.
function unindent(text: string): string {
  return text
    .split("\n")
    .map((line) => line.trim())
    .join("\n");
}
