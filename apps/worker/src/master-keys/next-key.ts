import type { PublicMasterKey, Store } from "@airfield/db";
import { AirfieldError, errorMessage } from "@airfield/domain";
import { homePath, writePrivateFile } from "@airfield/local/home";
import { generateMasterKeyFile } from "@airfield/pki";
import type { KeyFile, KeyFileContent } from "./key-file.ts";

function read(keyring: KeyFile): KeyFileContent {
  try {
    return keyring.reload();
  } catch (error) {
    throw new AirfieldError("conflict", errorMessage(error));
  }
}

/** The key to rotate to. In a home the worker adds it to the file; anywhere else the operator has done so. */
export async function nextMasterKey(
  store: Store,
  keyring: KeyFile,
  home: string | undefined,
): Promise<PublicMasterKey> {
  const used = (await store.masterKeys.list()).filter(({ slot }) => slot !== "next");
  const { text, labels, newest } = read(keyring);
  const current = used.find(({ slot }) => slot === "current");
  if (current && !labels.includes(current.label)) {
    const cause = `The master key file no longer has the current key, ${current.label}.`;
    throw new AirfieldError("conflict", `${cause} Put it back, and keep the new key beside it.`);
  }
  if (!used.some(({ label }) => label === newest.label)) return newest;
  if (home === undefined || keyring.path !== homePath(home, "masterKey")) {
    throw new AirfieldError(
      "conflict",
      `The workers' master key file has no key newer than ${newest.label}. Add one with \`airfield admin master-key ` +
        "generate --from FILE`, give every worker that file, and try again. A changed Secret takes a minute or two to arrive.",
    );
  }
  writePrivateFile(keyring.path, generateMasterKeyFile(text));
  return read(keyring).newest;
}
