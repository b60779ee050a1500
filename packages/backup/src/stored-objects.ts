// Kubernetes objects as an API server stores them: JSON or protobuf, and for Secrets encrypted with secretbox.
import { randomBytes } from "node:crypto";
import { xsalsa20poly1305 } from "@noble/ciphers/salsa.js";
import protobuf from "protobufjs";
import { z } from "zod";

// Only the fields that are read here, with upstream's numbers. What is rewritten keeps all else as bytes.
const { root } = protobuf.parse(`
  syntax = "proto2";
  message Envelope { optional TypeMeta typeMeta = 1; optional bytes raw = 2; }
  message TypeMeta { optional string apiVersion = 1; optional string kind = 2; }
  message Manager { optional string manager = 1; optional string operation = 2; optional string apiVersion = 3; }
  message Metadata {
    optional string name = 1; optional string namespace = 3; optional string uid = 5;
    map<string, string> labels = 11; map<string, string> annotations = 12; repeated Manager managedFields = 17;
  }
  message Subject { optional string kind = 1; optional string name = 3; optional string namespace = 4; }
  message RoleRef { optional string kind = 2; optional string name = 3; }
  message Other { optional Metadata metadata = 1; }
  message Binding { optional Metadata metadata = 1; repeated Subject subjects = 2; optional RoleRef roleRef = 3; }
  message Role { optional Metadata metadata = 1; repeated bytes rules = 2; optional bytes aggregationRule = 3; }
  message Secret { optional Metadata metadata = 1; optional string type = 3; }
  message Datum { optional string key = 1; optional bytes value = 2; }
  message WholeSecret { optional bytes metadata = 1; repeated Datum data = 2; optional string type = 3; }
`);

const rbac = "rbac.authorization.k8s.io/v1";
const messages: Record<string, string> = {
  [`${rbac} RoleBinding`]: "Binding",
  [`${rbac} ClusterRoleBinding`]: "Binding",
  [`${rbac} Role`]: "Role",
  [`${rbac} ClusterRole`]: "Role",
  "v1 Secret": "Secret",
};

const texts = z.record(z.string(), z.string()).default({});
const named = z.object({ kind: z.string(), name: z.string(), namespace: z.string().optional() });
const manager = z.object({ manager: z.string(), operation: z.string(), apiVersion: z.string() }).partial();

// A custom resource may use the later names for something else.
const storedObject = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.object({
    name: z.string(),
    namespace: z.string().default(""),
    uid: z.string().default(""),
    labels: texts,
    annotations: texts,
    managedFields: z.array(manager).default([]),
  }),
  type: z.string().optional().catch(undefined),
  subjects: z.array(named).catch([]),
  roleRef: named.optional().catch(undefined),
  rules: z.unknown().optional(),
  aggregationRule: z.unknown().optional(),
});
export type StoredObject = z.infer<typeof storedObject>;

const protobufMark = Buffer.from("k8s\0");
const encryptedMark = Buffer.from("k8s:enc:secretbox:v1:key1:");
const nonceBytes = 24;

function after(mark: Buffer, value: Uint8Array): Uint8Array | undefined {
  return mark.equals(value.subarray(0, mark.length)) ? value.subarray(mark.length) : undefined;
}

function decrypt(value: Uint8Array, key: string): Uint8Array {
  const boxed = after(encryptedMark, value);
  if (boxed === undefined) return value;
  return xsalsa20poly1305(Buffer.from(key, "base64"), boxed.subarray(0, nonceBytes)).decrypt(
    boxed.subarray(nonceBytes),
  );
}

function encrypt(plain: Uint8Array, key: string): Uint8Array {
  const nonce = randomBytes(nonceBytes);
  return Buffer.concat([encryptedMark, nonce, xsalsa20poly1305(Buffer.from(key, "base64"), nonce).encrypt(plain)]);
}

function decode<Fields>(message: string, bytes: Uint8Array): Fields {
  const type = root.lookupType(message);
  return type.toObject(type.decode(bytes), { arrays: true }) as Fields;
}

function encode(message: string, fields: object): Uint8Array {
  return root.lookupType(message).encode(fields).finish();
}

interface Envelope {
  typeMeta: { apiVersion: string; kind: string };
  raw: Uint8Array;
}

function parse(plain: Uint8Array): unknown {
  const enveloped = after(protobufMark, plain);
  if (enveloped === undefined) return JSON.parse(Buffer.from(plain).toString());
  const { typeMeta, raw } = decode<Envelope>("Envelope", enveloped);
  return { ...typeMeta, ...decode<object>(messages[`${typeMeta.apiVersion} ${typeMeta.kind}`] ?? "Other", raw) };
}

/** `key` encrypts the cluster's Secrets, in base64. Undefined for a value that is no object, or not one it can read. */
export function readStoredObject(value: Uint8Array, key: string): StoredObject | undefined {
  try {
    return storedObject.parse(parse(decrypt(value, key)));
  } catch {
    return undefined;
  }
}

/** A stored Secret without these entries, and no longer immutable, so that a controller can fill them in again. */
export function secretWithout(value: Uint8Array, key: string, entries: readonly string[]): Uint8Array {
  const plain = decrypt(value, key);
  const enveloped = after(protobufMark, plain);
  if (enveloped === undefined) {
    const { data = {}, immutable: _, ...rest } = JSON.parse(Buffer.from(plain).toString()) as Record<string, object>;
    const kept = Object.entries(data).filter(([name]) => !entries.includes(name));
    return encrypt(Buffer.from(JSON.stringify({ ...rest, data: Object.fromEntries(kept) })), key);
  }
  const { typeMeta, raw } = decode<Envelope>("Envelope", enveloped);
  const secret = decode<{ data: { key: string }[] }>("WholeSecret", raw);
  const data = secret.data.filter((datum) => !entries.includes(datum.key));
  const rewritten = encode("Envelope", { typeMeta, raw: encode("WholeSecret", { ...secret, data }) });
  return encrypt(Buffer.concat([protobufMark, rewritten]), key);
}
