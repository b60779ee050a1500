import * as crypto from "node:crypto";
import type { Keyring, Sealer } from "@airfield/domain";
import {
  decodePublicKey,
  encodePublicKey,
  keyLabel,
  readMasterKeys,
  readSealingKey,
  sealingKeyOf,
} from "./master-key.ts";

// A sealed value is `v1.<master key label>.<one-time public key>.<wrapped data key>.<ciphertext>`.
const sealedFormat = /^v1\.(\d+-[0-9a-f]{8})\.([\w-]{43})\.([\w-]+)\.([\w-]+)$/;
const nonceBytes = 12;
const tagBytes = 16;

export class UnsealError extends Error {
  override readonly name = "UnsealError";
}

/** The master key that a sealed value names. Undefined for anything else. */
export function labelOfSealed(sealed: string): string | undefined {
  return sealedFormat.exec(sealed)?.[1];
}

export function createSealer(sealingKey: string): Sealer {
  const { version, key: publicKey } = readSealingKey(sealingKey);
  const label = keyLabel(version, publicKey);
  return {
    seal(plaintext: string, context: string): string {
      const oneTime = crypto.generateKeyPairSync("x25519");
      const share = encodePublicKey(oneTime.publicKey);
      const dataKey = crypto.randomBytes(32);
      const wrapped = encrypt(wrappingKey(oneTime.privateKey, publicKey, label, share), dataKey, context);
      return ["v1", label, share, wrapped, encrypt(dataKey, Buffer.from(plaintext), context)].join(".");
    },
  };
}

export function createKeyring(masterKeyFile: string): Keyring {
  const keys = new Map(
    readMasterKeys(masterKeyFile).map(({ version, key }) => [keyLabel(version, crypto.createPublicKey(key)), key]),
  );
  return {
    ...createSealer(sealingKeyOf(masterKeyFile)),
    unseal(sealed: string, context: string): string {
      const [, label, share, wrapped, ciphertext] = sealedFormat.exec(sealed) ?? [];
      if (!label || !share || !wrapped || !ciphertext) {
        throw new UnsealError(`The secret ${context} is damaged, or was sealed by a newer Airfield.`);
      }
      const masterKey = keys.get(label);
      if (masterKey === undefined) {
        throw new UnsealError(
          `The secret ${context} was sealed with master key ${label}, but the master key file holds ` +
            `${[...keys.keys()].join(", ")}. Restore the file that belongs to this database.`,
        );
      }
      try {
        const dataKey = decrypt(wrappingKey(masterKey, decodePublicKey(share), label, share), wrapped, context);
        return decrypt(dataKey, ciphertext, context).toString();
      } catch (cause) {
        throw new UnsealError(`The secret ${context} is damaged, or was sealed for another purpose.`, { cause });
      }
    },
  };
}

function wrappingKey(privateKey: crypto.KeyObject, publicKey: crypto.KeyObject, label: string, share: string): Buffer {
  const secret = crypto.diffieHellman({ privateKey, publicKey });
  return Buffer.from(crypto.hkdfSync("sha256", secret, share, `airfield/seal/v1/${label}`, 32));
}

function encrypt(key: Buffer, plaintext: Buffer, context: string): string {
  const nonce = crypto.randomBytes(nonceBytes);
  const cipher = crypto.createCipheriv("aes-256-gcm", key, nonce).setAAD(Buffer.from(context));
  return Buffer.concat([nonce, cipher.update(plaintext), cipher.final(), cipher.getAuthTag()]).toString("base64url");
}

function decrypt(key: Buffer, encoded: string, context: string): Buffer {
  const box = Buffer.from(encoded, "base64url");
  const decipher = crypto.createDecipheriv("aes-256-gcm", key, box.subarray(0, nonceBytes), {
    authTagLength: tagBytes,
  });
  decipher.setAAD(Buffer.from(context)).setAuthTag(box.subarray(-tagBytes));
  return Buffer.concat([decipher.update(box.subarray(nonceBytes, -tagBytes)), decipher.final()]);
}
