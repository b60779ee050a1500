import type { CredentialRecord, NewCredential, Repositories } from "@airfield/db";
import {
  type AuthorityName,
  authorityNames,
  type CertifiedKey,
  type CredentialName,
  type CredentialSlot,
  credentialContext,
  type Keyring,
  type RotationTarget,
} from "@airfield/domain";
import type { ReconcilerServices } from "../ports.ts";

export type RootKeyName = AuthorityName | "service-account-key" | "encryption-key";

export const rootKeys: readonly RootKeyName[] = [...authorityNames, "service-account-key", "encryption-key"];

export const rotatedKeys: Record<RotationTarget, readonly RootKeyName[]> = {
  certificates: [],
  ca: authorityNames,
  "service-account-key": ["service-account-key"],
};

/** One cluster's stored keys. Everything that is delivered is read from here, so it was committed first. */
export class Vault {
  private readonly clusterId: string;
  private readonly keyring: Keyring;
  records: CredentialRecord[];

  constructor(clusterId: string, keyring: Keyring, records: CredentialRecord[] = []) {
    this.records = records;
    this.clusterId = clusterId;
    this.keyring = keyring;
  }

  async load(from: Repositories): Promise<void> {
    this.records = await from.credentials.ofCluster(this.clusterId);
  }

  find(name: CredentialName, slot: CredentialSlot = "current"): CredentialRecord | undefined {
    return this.records.find((record) => record.name === name && record.slot === slot);
  }

  get(name: CredentialName, slot: CredentialSlot = "current"): CredentialRecord {
    const record = this.find(name, slot);
    if (record === undefined) throw new Error(`The ${slot} ${name} is missing.`);
    return record;
  }

  /** The public parts of all slots, in an order that a promotion does not change. */
  trusted(name: CredentialName): string[] {
    return this.records.flatMap((record) => (record.name === name ? [record.publicPart] : [])).sort();
  }

  open(name: CredentialName, slot: CredentialSlot = "current"): CertifiedKey {
    const { publicPart, sealedKey } = this.get(name, slot);
    return {
      certificate: publicPart,
      privateKey: this.keyring.unseal(sealedKey, credentialContext(this.clusterId, name)),
    };
  }

  seal(credential: Omit<NewCredential, "sealedKey">, secret: string): NewCredential {
    return { ...credential, sealedKey: this.keyring.seal(secret, credentialContext(this.clusterId, credential.name)) };
  }
}

export async function loadVault({ store, keyring }: ReconcilerServices, clusterId: string): Promise<Vault> {
  return new Vault(clusterId, keyring, await store.credentials.ofCluster(clusterId));
}
