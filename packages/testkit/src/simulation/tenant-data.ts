import type { CertifiedKey, DatastoreConnection } from "@airfield/domain";
import { EtcdClient } from "@airfield/etcd";
import { inspectCertificate, issueCertificate } from "@airfield/pki";
import { flagOf, type SimulatedControlPlane, type SimulatedProcess } from "./control-plane.ts";

/** A tenant's keys in the real etcd, named without their prefix. They are apart from its objects, which stay in memory. */
export interface TenantData {
  prefix: string;
  /** As the tenant's own user, so it fails while the prefix is read-only. */
  put(entries: Record<string, string>): Promise<void>;
  delete(...keys: string[]): Promise<void>;
  read(): Promise<Record<string, string>>;
}

const firstKeys = ["namespaces/default", "namespaces/kube-system", "services/specs/default/kubernetes"];

/** The stores that simulated API servers can use. */
export class TenantStores {
  private readonly stores: { admin: EtcdClient; signer: CertifiedKey }[] = [];
  private readonly users = new Map<string, Promise<EtcdClient>>();

  add({
    endpoints,
    caCertificate,
    adminCertificate,
    adminKey,
    signerCertificate,
    signerKey,
  }: DatastoreConnection): void {
    const client = { certificate: adminCertificate, privateKey: adminKey };
    const signer = { certificate: signerCertificate, privateKey: signerKey };
    this.stores.push({ admin: new EtcdClient({ endpoints, caCertificate, client }), signer });
  }

  /** What an API server writes when it finds its prefix empty. As the admin, which spares each boot a connection. */
  async writeFirstKeys(server: SimulatedProcess): Promise<void> {
    const prefix = prefixOf(server);
    const [probe, ...others] = firstKeys.map((key) => Buffer.from(prefix + key));
    const value = Buffer.from(server.clusterId);
    const success = [probe, ...others].map((key) => ({ request_put: { key, value } }));
    const compare = [{ key: probe, target: "Create", result: "Equal", create_revision: 0 } as const];
    await this.storeOf(server)?.admin.call((etcd) => etcd.kv.txn({ compare, success }));
  }

  dataOf(plane: SimulatedControlPlane, server: SimulatedProcess): TenantData {
    const store = this.storeOf(server);
    if (store === undefined) throw new Error("The cluster's datastore was not started with the simulation's addEtcd.");
    const prefix = prefixOf(server);
    const { commonName } = inspectCertificate(plane.fileOf(server, "etcd-certfile") ?? "");
    const user = (): Promise<EtcdClient> => {
      const key = `${store.admin.identity.endpoints} ${commonName}`;
      // The rendering's own certificate goes by the simulated clock, and etcd by the real one.
      const profile = {
        commonName,
        organizations: [],
        usages: ["client" as const],
        names: [],
        lifetimeSeconds: 86_400,
      };
      const client =
        this.users.get(key) ??
        issueCertificate({ profile, signer: store.signer, now: new Date() }).then(
          (certified) => new EtcdClient({ ...store.admin.identity, client: certified }),
        );
      this.users.set(key, client);
      return client;
    };
    return {
      prefix,
      async put(entries) {
        for (const [key, value] of Object.entries(entries)) {
          await (await user()).call((etcd) =>
            etcd
              .put(prefix + key)
              .value(value)
              .exec(),
          );
        }
      },
      async delete(...keys) {
        for (const key of keys)
          await (await user()).call((etcd) =>
            etcd
              .delete()
              .key(prefix + key)
              .exec(),
          );
      },
      async read() {
        const found = await store.admin.call((etcd) => etcd.getAll().prefix(prefix).strings());
        return Object.fromEntries(Object.entries(found).map(([key, value]) => [key.slice(prefix.length), value]));
      },
    };
  }

  async close(): Promise<void> {
    for (const { admin } of this.stores) admin.close();
    for (const user of this.users.values()) (await user).close();
  }

  private storeOf(server: SimulatedProcess): TenantStores["stores"][number] | undefined {
    const endpoints = flagOf(server, "etcd-servers")?.split(",") ?? [];
    return this.stores.find(({ admin }) => admin.identity.endpoints.some((each) => endpoints.includes(each)));
  }
}

function prefixOf(server: SimulatedProcess): string {
  return `${flagOf(server, "etcd-prefix")?.replace(/\/$/, "")}/`;
}
