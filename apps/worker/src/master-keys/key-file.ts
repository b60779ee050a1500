import { readFileSync } from "node:fs";
import type { PublicMasterKey } from "@airfield/db";
import { errorMessage, type Keyring } from "@airfield/domain";
import {
  createKeyring,
  createSealer,
  labelOfSealingKey,
  masterKeyLabels,
  mergeMasterKeyFiles,
  sealingKeyOf,
} from "@airfield/pki";

export interface KeyFileContent {
  text: string;
  labels: string[];
  newest: PublicMasterKey;
}

/** The master key file as a keyring that can be read again while it is in use. */
export interface KeyFile extends Keyring {
  path: string;
  /** Throws if the file is gone or damaged. A key that was read once keeps opening until the process ends. */
  reload(): KeyFileContent;
  /** Until this is called, it seals with the newest key that the file had at first. */
  sealWith(sealingKey: string): void;
}

function readContent(path: string): KeyFileContent {
  try {
    const text = readFileSync(path, "utf8");
    const sealingKey = sealingKeyOf(text);
    return { text, labels: masterKeyLabels(text), newest: { sealingKey, label: labelOfSealingKey(sealingKey) } };
  } catch (error) {
    const missing = error instanceof Error && "code" in error && error.code === "ENOENT";
    const cause = missing
      ? "is missing. Restore it from its copy: a new one would not open the clusters' keys."
      : `cannot be used: ${errorMessage(error)}`;
    throw new Error(`The master key file ${path} ${cause}`);
  }
}

export function readKeyring(path: string): KeyFile {
  const first = readContent(path);
  let known = first.text;
  let keyring = createKeyring(known);
  let sealer = createSealer(first.newest.sealingKey);
  return {
    path,
    seal: (plaintext, context) => sealer.seal(plaintext, context),
    unseal: (sealed, context) => keyring.unseal(sealed, context),
    reload() {
      const content = readContent(path);
      const merged = mergeMasterKeyFiles(known, content.text);
      if (merged !== known) keyring = createKeyring(merged);
      known = merged;
      return content;
    },
    sealWith(sealingKey) {
      sealer = createSealer(sealingKey);
    },
  };
}
