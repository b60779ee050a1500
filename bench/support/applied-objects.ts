import { type JsonObject, newId } from "@airfield/domain";
import { managementNamespace } from "@airfield/k8s";
import { issueCertificate } from "@airfield/pki";
import { eventually } from "@airfield/testkit";
import type { TestManagementCluster } from "@airfield/testkit/nodes";
import { ask, type Caller } from "@airfield/testkit/runtime-contract";
import { quickPoll } from "./platform.ts";
import { timeMs } from "./report.ts";

interface Listed {
  kind: string;
  metadata: { name: string; namespace?: string; labels: JsonObject };
  spec?: JsonObject;
  data?: Record<string, string>;
  status?: JsonObject;
}

export const applyCommand = ["apply", "--server-side", "--validate=false", "-f", "-"];

/** In the order in which nothing has to wait for what follows it. */
const kinds = "namespaces,services,networkpolicies,secrets,deployments";

export async function untilFirstWrite(caller: Caller): Promise<void> {
  await eventually(async () => {
    // A connection that is opened before kube-proxy knows the Service can stay unanswered.
    const request = { method: "POST", path: "/api/v1/namespaces", signal: AbortSignal.timeout(2000) };
    const { status, body } = await ask(caller, request, { metadata: { generateName: "first-write-" } });
    if (status !== 201) throw new Error(`The write failed with ${status}: ${body}`);
  }, quickPoll);
}

/** An admin that needs no role binding, since nothing will make one. */
async function adminOf(objects: Listed[]): Promise<Caller> {
  const files = Object.assign({}, ...objects.map(({ data }) => data)) as Record<string, string>;
  const pem = Buffer.from(files["cluster-signer.pem"] ?? "", "base64").toString();
  const block = (label: string): string =>
    new RegExp(`-----BEGIN ${label}-----[^-]+-----END ${label}-----\n`).exec(pem)?.[0] ?? "";
  const signer = { certificate: block("CERTIFICATE"), privateKey: block("PRIVATE KEY") };
  const admin = await issueCertificate({
    profile: {
      commonName: "baseline",
      organizations: ["system:masters"],
      usages: ["client"],
      names: [],
      lifetimeSeconds: 3600,
    },
    signer,
    now: new Date(),
  });
  const service = objects.find(({ kind, metadata }) => kind === "Service" && metadata.name === "api-server");
  return { endpoint: { host: String(service?.spec?.clusterIP), port: 443 }, authority: signer.certificate, admin };
}

/** Takes a running cluster's own objects. Only the namespace's name, the prefix and the etcd user differ. */
export async function copyObjects(
  management: TestManagementCluster,
  clusterId: string,
): Promise<{ timeFirstWrite(): Promise<number> }> {
  const { kubectl, etcd } = management;
  const listing = await kubectl(["get", kinds, "-A", `--selector=airfield/cluster=${clusterId}`, "-o", "json"]);
  const { items } = JSON.parse(listing) as { items: Listed[] };
  const caller = await adminOf(items);
  const etcdAdmin = Buffer.from(`${etcd.connection.adminCertificate}\n${etcd.connection.adminKey}`).toString("base64");
  const finished = items.map(({ status: _, metadata: { name, namespace, labels }, ...object }) => ({
    ...object,
    metadata: { name, namespace, labels },
    ...(object.data?.["datastore-client.pem"] && { data: { ...object.data, "datastore-client.pem": etcdAdmin } }),
  }));
  return {
    async timeFirstWrite() {
      const name = `baseline-${newId("c")}`;
      const manifest = JSON.stringify({ apiVersion: "v1", kind: "List", items: finished })
        .replaceAll(managementNamespace(clusterId), name)
        .replace(/--etcd-prefix=[^"]+/, `--etcd-prefix=/${name}`);
      const elapsed = await timeMs(async () => {
        await kubectl(applyCommand, manifest);
        await untilFirstWrite(caller);
      });
      await kubectl(["delete", "namespace", name, "--wait=false"]);
      await kubectl(["delete", "pods", "--all", `--namespace=${name}`, "--now"]);
      await kubectl(["delete", "namespace", name, "--ignore-not-found"]);
      return elapsed;
    },
  };
}
