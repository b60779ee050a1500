import { readFileSync } from "node:fs";
import { errorMessage, type Keyring } from "@airfield/domain";
import { createKeyring } from "@airfield/pki";

export function readKeyring(path: string): Keyring {
  try {
    return createKeyring(readFileSync(path, "utf8"));
  } catch (error) {
    throw new Error(`The master key at ${path} cannot be used: ${errorMessage(error)}`);
  }
}
