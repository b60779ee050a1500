import type { DatastoreRecord, Store } from "@airfield/db";
import {
  DatastoreError,
  type Keyring,
  type Logger,
  orNotFound,
  stopsCleanup,
  unsealConnection,
} from "@airfield/domain";
import type { EtcdClient } from "@airfield/etcd";
import type { DatastoreAccess } from "../ports.ts";
import { adminClient } from "./clients.ts";

interface Connection {
  admin: EtcdClient;
  /** What it was made from. */
  source: string;
  timeout?: { error: DatastoreError; until: number };
}

/** Bridges the time until a health check has stored the cause. */
const shareTimeoutMs = 3000;

export function createDatastoreAccess(services: { store: Store; keyring: Keyring; log: Logger }): DatastoreAccess {
  const { store, keyring, log } = services;
  const connections = new Map<string, Connection>();

  function connectionTo(datastore: DatastoreRecord): Connection {
    const { id, endpoints, caCertificate, adminCertificate } = datastore;
    const source = JSON.stringify([endpoints, caCertificate, adminCertificate]);
    const kept = connections.get(id);
    if (kept?.source === source) return kept;
    kept?.admin.close();
    const connection = { admin: adminClient(unsealConnection(keyring, id, datastore)), source };
    connections.set(id, connection);
    return connection;
  }

  function keepOnly(datastoreIds: readonly string[]): void {
    for (const [id, { admin }] of connections) {
      if (datastoreIds.includes(id)) continue;
      admin.close();
      connections.delete(id);
    }
  }

  return {
    admin: (datastore) => connectionTo(datastore).admin,

    async signer(datastoreId) {
      const datastore = orNotFound(await store.datastores.find(datastoreId), "datastore", datastoreId);
      const { signerCertificate, signerKey } = unsealConnection(keyring, datastoreId, datastore);
      return { certificate: signerCertificate, privateKey: signerKey };
    },

    async use(datastore, work) {
      const { cause } = datastore.health;
      if (cause !== null && stopsCleanup(cause)) throw new DatastoreError(cause);
      const connection = connectionTo(datastore);
      if (connection.timeout && store.clock.now().getTime() < connection.timeout.until) throw connection.timeout.error;
      try {
        return await work(connection.admin);
      } catch (error) {
        if (!(error instanceof DatastoreError)) throw error;
        log.warn({ error, datastore: datastore.name }, "a datastore call failed");
        if (error.cause.code === "TimedOut")
          connection.timeout = { error, until: store.clock.now().getTime() + shareTimeoutMs };
        throw error;
      }
    },

    keepOnly,
    close: () => keepOnly([]),
  };
}
