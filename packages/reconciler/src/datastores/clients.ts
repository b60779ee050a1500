import type { CertifiedKey, DatastoreConnection } from "@airfield/domain";
import { EtcdClient, type EtcdIdentity } from "@airfield/etcd";
import { issueCertificate } from "@airfield/pki";

const visitSeconds = 300;

export function adminClient({ endpoints, caCertificate, adminCertificate, adminKey }: DatastoreConnection): EtcdClient {
  return new EtcdClient({ endpoints, caCertificate, client: { certificate: adminCertificate, privateKey: adminKey } });
}

/** Calls the store as `user`, with a certificate like the ones that tenants get. */
export async function asUser<Result>(
  { endpoints, caCertificate }: EtcdIdentity,
  signer: CertifiedKey,
  user: string,
  work: (client: EtcdClient) => Promise<Result>,
  lifetimeSeconds = visitSeconds,
): Promise<Result> {
  const certified = await issueCertificate({
    profile: { commonName: user, organizations: [], usages: ["client"], names: [], lifetimeSeconds },
    signer,
    now: new Date(),
  });
  const client = new EtcdClient({ endpoints, caCertificate, client: certified });
  try {
    return await work(client);
  } finally {
    client.close();
  }
}
