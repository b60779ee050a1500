import {
  AirfieldError,
  type CertifiedKey,
  type DatastoreCause,
  DatastoreError,
  type DatastoreHealth,
  describeCause,
  newId,
  refuseField,
  remedyFor,
  type SealedConnection,
  tenantNames,
  uncheckedHealth,
  unsealConnection,
} from "@airfield/domain";
import {
  confinementFlaw,
  createTenant,
  deleteRole,
  deleteUser,
  type EtcdClient,
  listAccounts,
  purgePage,
  tlsDetails,
} from "@airfield/etcd";
import { adminClient, asUser } from "../../datastores/clients.ts";
import type { ReconcilerServices } from "../../ports.ts";
import { accessFault, observeHealth } from "./observe.ts";

function fieldAtFault({ code, detail }: DatastoreCause): string {
  if (code === "SignerDistrusted") return "signerCertificate";
  if (code === "Denied" || detail === tlsDetails.clientRefused) return "adminCertificate";
  return detail === tlsDetails.otherCa ? "caCertificate" : "endpoints";
}

function refusal(name: string, cause: DatastoreCause): AirfieldError {
  return refuseField(fieldAtFault(cause), `${describeCause(name, cause)} ${remedyFor(cause)}`);
}

async function proveWithTenant(admin: EtcdClient, signer: CertifiedKey): Promise<void> {
  const names = tenantNames(`probe-${newId("p")}`);
  try {
    await createTenant(admin, names);
    const flaw = await asUser(admin.identity, signer, names.user, (tenant) => confinementFlaw(tenant, names.prefix));
    if (flaw !== undefined) throw new AirfieldError("invalid", `A probe tenant ${flaw}.`);
  } finally {
    await deleteUser(admin, names.user);
    await purgePage(admin, names.prefix);
    await deleteRole(admin, names.role);
  }
}

/** Proves that a connection can make a tenant, confine it and remove it. Throws a refusal that names the cause. */
export async function probeDatastore(
  { keyring, clock }: ReconcilerServices,
  { id, name, connection }: { id: string; name: string; connection: SealedConnection },
): Promise<DatastoreHealth> {
  const opened = unsealConnection(keyring, id, connection);
  const signer = { certificate: opened.signerCertificate, privateKey: opened.signerKey };
  const observer = { clock, admin: adminClient(opened), signer: async () => signer };
  try {
    // Reads first, so that nothing is written to a store that is then refused.
    await listAccounts(observer.admin);
    const fault = await accessFault(observer);
    if (fault !== null) throw refusal(name, fault);
    const health = await observeHealth(observer, uncheckedHealth(clock.now()), true);
    if (health.cause !== null) throw refusal(name, health.cause);
    await proveWithTenant(observer.admin, signer);
    return health;
  } catch (error) {
    throw error instanceof DatastoreError ? refusal(name, error.cause) : error;
  } finally {
    observer.admin.close();
  }
}
