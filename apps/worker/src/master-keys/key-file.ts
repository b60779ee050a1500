import { readFileSync } from "node:fs";
import { errorMessage } from "@airfield/domain";
import {
  createKeyring,
  createSealer,
  labelOfSealingKey,
  masterKeyLabels,
  mergeMasterKeyFiles,
  sealingKeyOf,
} from "@airfield/pki";
import type { KeyFile, KeyFileContent } from "@airfield/reconciler";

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
