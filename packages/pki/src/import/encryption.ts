import { refuseField } from "@airfield/domain";
import forge from "node-forge";

export type Asn1 = forge.asn1.Asn1;

const scryptOid = "1.3.6.1.4.1.11591.4.11";

export function childrenOf(node: Asn1): Asn1[] {
  return Array.isArray(node.value) ? node.value : [];
}

export function childAt(node: Asn1, ...path: number[]): Asn1 {
  return path.reduce((parent, index) => {
    const child = childrenOf(parent)[index];
    if (child === undefined) throw new Error("The ASN.1 structure ends early.");
    return child;
  }, node);
}

/** As a binary string. BER may split one value into pieces. */
export function bytesOf(node: Asn1): string {
  return typeof node.value === "string" ? node.value : node.value.map(bytesOf).join("");
}

export function oidOf(node: Asn1): string {
  return forge.asn1.derToOid(bytesOf(node));
}

/** How often a key derivation with these parameters hashes: the file sets this, so it has to be bounded. */
export function iterationsOf(parameters: Asn1, field: string): number {
  if (parameters.type === forge.asn1.Type.OID && oidOf(parameters) === scryptOid) {
    throw refuseField(field, "Encryption with scrypt is not supported. Export it again with OpenSSL's defaults.");
  }
  if (parameters.type === forge.asn1.Type.INTEGER) {
    return Number.parseInt(forge.util.bytesToHex(bytesOf(parameters)), 16);
  }
  return childrenOf(parameters).reduce((most, child) => Math.max(most, iterationsOf(child, field)), 1);
}

export function limitIterations(count: number, limit: number, field: string): void {
  if (count <= limit) return;
  throw refuseField(field, `Its password takes over ${limit} iterations to check. Export it again with "-iter 10000".`);
}
