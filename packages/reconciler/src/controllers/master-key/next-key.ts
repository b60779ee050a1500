import type { PublicMasterKey } from "@airfield/db";
import { AirfieldError, errorMessage } from "@airfield/domain";
import { generateMasterKeyFile } from "@airfield/pki";
import type { KeyFile, KeyFileContent, ReconcilerServices } from "../../ports.ts";

function read(keyring: KeyFile): KeyFileContent {
  try {
    return keyring.reload();
  } catch (error) {
    throw new AirfieldError("conflict", errorMessage(error));
  }
}

/** The key to rotate to. In a home the worker adds it to the file; anywhere else the operator has done so. */
export async function nextMasterKey({ store, keyring }: ReconcilerServices): Promise<PublicMasterKey> {
  const used = (await store.masterKeys.list()).filter(({ slot }) => slot !== "next");
  const { text, labels, newest } = read(keyring);
  const current = used.find(({ slot }) => slot === "current");
  if (current && !labels.includes(current.label)) {
    const cause = `The master key file no longer has the current key, ${current.label}.`;
    throw new AirfieldError("conflict", `${cause} Put it back, and keep the new key beside it.`);
  }
  if (!used.some(({ label }) => label === newest.label)) return newest;
  if (keyring.write === undefined) {
    throw new AirfieldError(
      "conflict",
      `The workers' master key file has no key newer than ${newest.label}. Add one with \`airfield admin master-key ` +
        "generate --from FILE`, give every worker that file, and try again. A changed Secret takes a minute or two to arrive.",
    );
  }
  keyring.write(generateMasterKeyFile(text));
  return read(keyring).newest;
}
