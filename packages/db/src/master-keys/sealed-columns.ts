import {
  backupKeyContext,
  bundleFileContext,
  type CredentialName,
  credentialContext,
  datastoreKeyContext,
  hookSecretContext,
  joinTokenContext,
  regionKubeconfigContext,
} from "@airfield/domain";

export interface SealedColumn {
  table: string;
  column: string;
  /** The columns that find the row and make up its context. Their values are passed to `context`, in this order. */
  keys: readonly string[];
  context(...keys: string[]): string;
}

/** Every column that holds a value sealed with the master key. A rotation reseals exactly these. */
export const sealedColumns: readonly SealedColumn[] = [
  {
    table: "Credential",
    column: "sealedKey",
    keys: ["clusterId", "name"],
    context: (clusterId, name) => credentialContext(clusterId, name as CredentialName),
  },
  { table: "Datastore", column: "sealedAdminKey", keys: ["id"], context: (id) => datastoreKeyContext(id, "admin") },
  { table: "Datastore", column: "sealedSignerKey", keys: ["id"], context: (id) => datastoreKeyContext(id, "signer") },
  {
    table: "Orphan",
    column: "sealedKey",
    keys: ["clusterId"],
    context: (clusterId) => credentialContext(clusterId, "encryption-key"),
  },
  { table: "Backup", column: "sealedKey", keys: ["id"], context: backupKeyContext },
  { table: "Hook", column: "sealedSecret", keys: ["id"], context: hookSecretContext },
  { table: "Hook", column: "sealedPreviousSecret", keys: ["id"], context: hookSecretContext },
  { table: "BundleFile", column: "sealed", keys: ["id"], context: bundleFileContext },
  { table: "JoinToken", column: "sealedSecret", keys: ["clusterId", "id"], context: joinTokenContext },
  { table: "Region", column: "sealedKubeconfig", keys: ["id"], context: regionKubeconfigContext },
  { table: "RegionCandidate", column: "sealedKubeconfig", keys: ["regionId"], context: regionKubeconfigContext },
];
