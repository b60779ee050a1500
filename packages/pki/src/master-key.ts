import { createHash, createPrivateKey, createPublicKey, type KeyObject, randomBytes } from "node:crypto";

export interface VersionedKey {
  version: number;
  key: KeyObject;
}

const masterLine = /^airfield-master-key:([1-9]\d{0,8}):([\w-]{43})$/;
const sealingLine = /^airfield-sealing-key:([1-9]\d{0,8}):([\w-]{43})$/;

// What precedes the 32 bytes of an X25519 key in PKCS#8.
const privateKeyHeader = Buffer.from("302e020100300506032b656e04220420", "hex");

/** One key to a line. Given an existing file, adds a newer version to it; older ones still open what they sealed. */
export function generateMasterKeyFile(existingFile?: string): string {
  const version = existingFile === undefined ? 1 : newestMasterKey(existingFile).version + 1;
  const head = existingFile?.trimEnd() ?? "# Airfield's master key. Keep a copy: no cluster's keys open without it.";
  return `${head}\nairfield-master-key:${version}:${randomBytes(32).toString("base64url")}\n`;
}

/** The public half of the newest master key. Whoever holds it can seal, but not unseal. */
export function sealingKeyOf(masterKeyFile: string): string {
  const { version, key } = newestMasterKey(masterKeyFile);
  return `airfield-sealing-key:${version}:${encodePublicKey(createPublicKey(key))}`;
}

export function readMasterKeys(file: string): VersionedKey[] {
  return file.split("\n").flatMap((text, index) => {
    const line = text.trim();
    if (line === "" || line.startsWith("#")) return [];
    const [, version, secret] = masterLine.exec(line) ?? [];
    if (version === undefined || secret === undefined) {
      throw new Error(`Line ${index + 1} of the master key file is not a master key. Restore the file from its copy.`);
    }
    const der = Buffer.concat([privateKeyHeader, Buffer.from(secret, "base64url")]);
    return { version: Number(version), key: createPrivateKey({ key: der, format: "der", type: "pkcs8" }) };
  });
}

export function readSealingKey(text: string): VersionedKey {
  const [, version, encoded] = sealingLine.exec(text.trim()) ?? [];
  if (version === undefined || encoded === undefined) {
    throw new Error('The sealing key is malformed: it is one line that starts with "airfield-sealing-key:".');
  }
  return { version: Number(version), key: decodePublicKey(encoded) };
}

/** The version and a digest of the public key, which tells another installation's key from damaged data. */
export function keyLabel(version: number, publicKey: KeyObject): string {
  return `${version}-${createHash("sha256").update(encodePublicKey(publicKey)).digest("hex").slice(0, 8)}`;
}

export function labelOfSealingKey(sealingKey: string): string {
  const { version, key } = readSealingKey(sealingKey);
  return keyLabel(version, key);
}

export function masterKeyLabels(masterKeyFile: string): string[] {
  return readMasterKeys(masterKeyFile).map(({ version, key }) => keyLabel(version, createPublicKey(key)));
}

/** The first file, followed by the keys that only the second has. */
export function mergeMasterKeyFiles(first: string, second: string): string {
  const linesOf = (file: string): string[] => file.split("\n").map((line) => line.trim());
  const added = linesOf(second).filter((line) => masterLine.test(line) && !linesOf(first).includes(line));
  return `${[first.trimEnd(), ...added].join("\n")}\n`;
}

export function encodePublicKey(key: KeyObject): string {
  return key.export({ type: "spki", format: "der" }).subarray(-32).toString("base64url");
}

export function decodePublicKey(encoded: string): KeyObject {
  return createPublicKey({ key: { kty: "OKP", crv: "X25519", x: encoded }, format: "jwk" });
}

function newestMasterKey(file: string): VersionedKey {
  const [newest] = readMasterKeys(file).sort((a, b) => b.version - a.version);
  if (newest === undefined) throw new Error("The master key file holds no key. Restore the file from its copy.");
  return newest;
}
