import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { defaultVersion, internalHostname } from "@airfield/domain";
import { connectTenant, servedFingerprint, type Tenant } from "@airfield/k8s";
import { runProgram, toolBinary } from "@airfield/local";
import { importAuthority, inspectCertificate, issueCertificate, trustBundle } from "@airfield/pki";
import { eventually, kubectl, startEtcd, startRuntime, type TestEtcd, type TestRuntime } from "@airfield/testkit";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type BundleInput, bootstrapManifests, personProfile, renderBundle, renderKubeconfig } from "../src/index.ts";
import { newCluster, specOf } from "./bundle-input.ts";

// An issuer that is down must not keep the API server from starting.
const issuer = createServer((socket) => socket.destroy());
await once(issuer.listen(0, "127.0.0.1"), "listening");

const version = process.env.AIRFIELD_TEST_KUBERNETES ?? defaultVersion;
const spec = specOf({
  version,
  cloudProvider: "external",
  oidc: { issuerUrl: `https://127.0.0.1:${issuer.address().port}`, clientId: "kubernetes" },
  timeZone: "Asia/Kathmandu",
  network: { serviceCidrs: ["fd00:96::/112", "10.96.0.0/16"], podCidrs: ["fd00:244::/56", "10.244.0.0/16"] },
  featureGates: { ContextualLogging: false },
  admissionPlugins: { enable: ["AlwaysPullImages"] },
  auditPolicy: {
    apiVersion: "audit.k8s.io/v1",
    kind: "Policy",
    rules: [{ level: "Metadata", resources: [{ group: "", resources: ["secrets"] }] }],
  },
  extraArgs: { controllerManager: ["--node-cidr-mask-size-ipv4=23"] },
});

let etcd: TestEtcd;
let local: TestRuntime;
let corporate: Awaited<ReturnType<typeof corporateAuthorities>>;
let cluster: Awaited<ReturnType<typeof newCluster>>;
let input: BundleInput;
let tenant: Tenant;
let admin: string;

/** An RSA root with two intermediates, as a company would have. */
async function corporateAuthorities() {
  const dir = mkdtempSync(join(tmpdir(), "airfield-ca-"));
  const make = async (name, ...flags) => {
    const files = ["-keyout", join(dir, `${name}.key`), "-out", join(dir, `${name}.crt`)];
    const request = ["req", "-x509", "-newkey", "rsa:2048", "-noenc", "-subj", `/CN=${name}`, ...files, ...flags];
    expect((await runProgram(toolBinary("openssl"), request)).code).toBe(0);
    const read = (file) => readFileSync(join(dir, file), "utf8");
    const source = { certificate: read(`${name}.crt`) + read("root.crt"), privateKey: read(`${name}.key`) };
    return importAuthority(source, new Date());
  };
  await make("root");
  const byRoot = ["-CA", join(dir, "root.crt"), "-CAkey", join(dir, "root.key")];
  const made = { ours: await make("ours", ...byRoot), sibling: await make("sibling", ...byRoot) };
  rmSync(dir, { recursive: true });
  return made;
}

function converge(changes = {}) {
  input = { ...input, ...changes };
  const bundle = renderBundle(input);
  return eventually(async () => {
    const observation = await local.runtime.apply(bundle, 1);
    expect(observation.settled, JSON.stringify(observation.components)).toBe(true);
    return observation;
  });
}

function kubeconfigFor(user) {
  const trust = trustBundle({ "cluster-ca": corporate.ours.certificate });
  return renderKubeconfig({ name: "test", server: `https://127.0.0.1:${input.route.port}`, trustBundle: trust, user });
}

async function person(role, accessId, signer = cluster.signers["people-ca"]) {
  const profile = personProfile({ username: `${role}@example.test`, role, accessId, lifetimeSeconds: 3600 });
  return kubeconfigFor(await issueCertificate({ profile, signer, now: new Date() }));
}

async function run(kubeconfig, command, object = undefined) {
  const result = await kubectl(kubeconfig, command.split(" "), { stdin: object && JSON.stringify(object) });
  if (result.code !== 0) throw new Error(result.stderr);
  return result.stdout;
}

beforeAll(async () => {
  [etcd, local, corporate] = await Promise.all([startEtcd(), startRuntime(), corporateAuthorities()]);
  await eventually(async () => (await local.runtime.prepare(spec.version)).state === "ready");
  const capacity = await local.runtime.capacity();
  const port = capacity.clusterPorts.first;
  cluster = await newCluster({ spec, port, store: etcd.connection, clusterCa: corporate.ours });
  input = cluster.input;
  const id = input.clusterId;
  for (const command of [
    `role add ${id}`,
    `role grant-permission ${id} --prefix readwrite /${id}/`,
    `user add ${id} --no-password`,
    `user grant-role ${id} ${id}`,
  ]) {
    expect((await etcd.etcdctl(command.split(" "))).code).toBe(0);
  }
  await converge();
  tenant = connectTenant({
    ...capacity.internal,
    serverName: internalHostname(id),
    trustBundle: trustBundle({ "cluster-ca": corporate.ours.certificate }),
    client: input.leaves["platform-admin"],
  });
  await tenant.apply(bootstrapManifests());
  admin = await person("admin", "first");
  // The API server authorises from a cache, which learns of the new binding later.
  await eventually(() => run(admin, "get --raw /api/v1/pods"));
});

afterAll(async () => {
  await local?.close();
  await etcd?.close();
  issuer.close();
});

describe(`a rendered control plane of ${version} under an imported intermediate`, () => {
  it("finds nothing drifted after applying, and repairs what a tenant changed or deleted", async () => {
    const manifests = bootstrapManifests({ address: "192.0.2.10", port: 7001 });
    expect((await tenant.drifted(manifests)).map(({ kind }) => kind)).toEqual(["Endpoints", "EndpointSlice"]);
    await tenant.apply(manifests);
    expect(await tenant.drifted(manifests)).toEqual([]);

    await run(admin, "delete clusterrolebinding airfield:kubelet-client");
    await run(admin, "set subject clusterrolebinding airfield:viewers --user=extra");
    const drifted = await tenant.drifted(manifests);
    expect(drifted.map(({ metadata }) => metadata.name)).toEqual(["airfield:viewers", "airfield:kubelet-client"]);
    await tenant.apply(drifted);
    expect(await tenant.drifted(manifests)).toEqual([]);
  });

  it("applies the other objects when one is refused, and gives the server's reason", async () => {
    const configMap = (namespace) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "note", namespace } });
    await expect(tenant.apply([configMap("absent"), configMap("default")])).rejects.toThrow(
      'Could not apply ConfigMap note: namespaces "absent" not found (HTTP 404)',
    );
    expect(await tenant.drifted([configMap("default")])).toEqual([]);
  });

  it("lets a viewer read pods and nodes, but not read Secrets or write", async () => {
    const viewer = await person("viewer", "second");
    await eventually(() => run(viewer, "get pods,nodes,crd -A"));
    await expect(run(viewer, "get secrets")).rejects.toThrow("Forbidden");
    await expect(run(viewer, "create configmap x")).rejects.toThrow("forbidden");
  });

  it("encrypts Secrets inside the tenant's prefix, and audits to the state folder", async () => {
    await run(admin, "create secret generic s --from-literal=k=plain-value");
    const { stdout } = await etcd.etcdctl(["get", `/${input.clusterId}/secrets/default/s`]);
    expect(stdout).toContain("k8s:enc:secretbox:v1:");
    expect(stdout).not.toContain("plain-value");
    const log = readdirSync(local.home, { recursive: true }).find((path) => path.endsWith("/audit.log"));
    await eventually(() => readFileSync(join(local.home, log), "utf8").includes("airfield:admin@example.test"));
  });

  it("gives a node ranges of the size that the user asked for", async () => {
    await run(admin, "create -f -", { apiVersion: "v1", kind: "Node", metadata: { name: "n" } });
    await eventually(async () => {
      expect(await run(admin, "get node n -o jsonpath={.spec.podCIDRs}")).toBe('["fd00:244::/64","10.244.0.0/23"]');
    });
  });

  it("runs the controller manager in the cluster's time zone", async () => {
    const lines = await local.runtime.logs(input.clusterId, "controllerManager", 50);
    const [, hour, minute] = /^[IWE]\d{4} (\d\d):(\d\d)/.exec(lines.findLast((line) => /^[IWE]\d{4} /.test(line)));
    const minutesAhead = (Number(hour) * 60 + Number(minute) - ((Date.now() / 60_000) % 1440) + 1440) % 1440;
    expect(Math.abs(minutesAhead - 345)).toBeLessThan(10);
  });

  it("keeps an admin from acting as the platform, and from the machine's logs", async () => {
    await run(admin, "get --raw /api --as=someone");
    for (const as of ["--as=x --as-group=system:masters", "--as=system:airfield:admin", "--as=system:apiserver"]) {
      await expect(run(admin, `get --raw /api ${as}`)).rejects.toThrow("Forbidden");
    }
    await expect(run(admin, "get --raw /logs/")).rejects.toThrow("NotFound");
  });

  it("refuses a certificate from a sibling of the imported CA", async () => {
    await expect(run(await person("admin", "x", corporate.sibling), "get --raw /api")).rejects.toThrow(/log|credent/);
  });

  it("revokes one person among thousands, says why, and lets them back, with no restart", async () => {
    const leaver = await person("admin", "leaver");
    await run(leaver, "get --raw /api/v1/pods");
    const before = await converge();
    const others = Array.from({ length: 3000 }, (_, index) => `other-${index}`);
    expect((await converge({ revokedAccessIds: [...others, "leaver"] })).components).toEqual(before.components);
    await eventually(() => expect(run(leaver, "get --raw /api/v1/pods")).rejects.toThrow("revoked this kubeconfig"));
    await run(admin, "get --raw /api/v1/pods");
    await converge({ revokedAccessIds: [] });
    await eventually(() => run(leaver, "get --raw /api/v1/pods"));
  });

  it("goes on working, with no restart, after the leaves it started with were renewed and have expired", async () => {
    // A new argument makes both clients start afresh, so that their connections hold the short-lived certificates.
    const extraArgs = {
      ...spec.extraArgs,
      controllerManager: [...spec.extraArgs.controllerManager, "--v=1"],
      scheduler: ["--v=1"],
    };
    const shortLived = await cluster.issueAll(45);
    const before = await converge({ spec: { ...spec, extraArgs }, leaves: shortLived });
    await converge({ leaves: await cluster.issueAll() });
    const { fingerprint } = inspectCertificate(input.leaves["api-server"].certificate);
    await eventually(
      async () => (await servedFingerprint({ host: "127.0.0.1", port: input.route.port })) === fingerprint,
    );
    await eventually(() => Date.now() > inspectCertificate(shortLived.scheduler.certificate).notAfter.getTime() + 1000);

    const status = { allocatable: { pods: "10" }, capacity: { pods: "10" } };
    await run(admin, "create -f -", { apiVersion: "v1", kind: "Node", metadata: { name: "roomy" }, status });
    const pod = {
      restartPolicy: "Never",
      tolerations: [{ operator: "Exists" }],
      containers: [{ name: "a", image: "a" }],
    };
    const job = { apiVersion: "batch/v1", kind: "Job", metadata: { name: "j" }, spec: { template: { spec: pod } } };
    await run(admin, "create -f -", job);
    await eventually(async () => expect(await run(admin, "get pods -o jsonpath={..nodeName}")).toBe("roomy"));
    expect((await converge()).components).toEqual(before.components);
  });
});
