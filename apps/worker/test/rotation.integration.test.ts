import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runProgram } from "@airfield/local";
import { eventually, kubectl, readKubeconfig, servedCertificate, startPlatform, tenantClient } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it } from "vitest";
import {
  conditionOf,
  configMaps,
  eventsOf,
  filesOf,
  kubeconfigOf,
  org,
  spawnWorker,
  startTraffic,
  statusOf,
} from "./support.ts";

const name = "rotating";
let platform;
let id;
let ownAuthority;

async function rsaAuthority() {
  const [key, certificate, bundle] = ["own.key", "own.crt", "own.p12"].map((file) => join(platform.home, file));
  const subject = ["-subj", "/CN=Own CA", "-addext", "keyUsage=critical,keyCertSign,digitalSignature"];
  await runProgram("openssl", [
    "req",
    "-x509",
    "-newkey",
    "rsa:2048",
    "-nodes",
    "-keyout",
    key,
    "-out",
    certificate,
    ...subject,
  ]);
  await runProgram("openssl", [
    "pkcs12",
    "-export",
    "-inkey",
    key,
    "-in",
    certificate,
    "-out",
    bundle,
    "-passout",
    "pass:open",
  ]);
  return { certificate: new X509Certificate(readFileSync(certificate)), pkcs12: readFileSync(bundle, "base64") };
}

/** Runs workers that each die in the next stage, the last of them on entering `stage`. */
async function crashThrough(...effects) {
  await platform.stopWorkers();
  for (const [index, effect] of effects.entries()) {
    const worker = spawnWorker(platform, {
      dieAfter: effect,
      environment: { AIRFIELD_QUEUE_PREFIX: `crash-${Date.now()}-${index}` },
    });
    expect(await worker.died).toBe(effect);
  }
  platform.startWorker();
}

async function rotateWithCrashes(target, whileWaiting) {
  await platform.stopWorkers();
  await platform.api.clusters.rotate.mutate({ org, name, target });
  await crashThrough(
    "store the keys",
    "apply the bundle",
    "enter the stage switching",
    "apply the bundle",
    "enter the stage waiting",
  );
  expect((await platform.ready(name)).status.rotation).toMatchObject({ target, stage: "waiting", confirmed: false });
  await whileWaiting();
  await platform.stopWorkers();
  await platform.api.clusters.confirmRotation.mutate({ org, name });
  await crashThrough("enter the stage retiring", "apply the bundle");
  await eventually(async () => (await statusOf(platform, name)).rotation === null);
  await platform.ready(name);
  expect(new Set(filesOf(platform, id).files.map(({ mode }) => mode))).toEqual(new Set([0o600]));
}

beforeAll(async () => {
  platform = await startPlatform({ settings: { AIRFIELD_LEASE_DURATION: "2s", AIRFIELD_ROTATION_PAUSE: "0s" } });
  ownAuthority = await rsaAuthority();
  const certificateAuthority = { pkcs12: ownAuthority.pkcs12, password: "open" };
  ({ id } = await platform.api.clusters.create.mutate({ org, name, certificateAuthority }));
});
afterAll(() => platform?.close());

it("serves under an imported CA, and warns when that nears its end", async () => {
  const { status } = await platform.ready(name);
  expect((await servedCertificate(status.endpoint)).verify(ownAuthority.certificate.publicKey)).toBe(true);
  expect(conditionOf(status, "AuthoritiesValid").status).toBe("True");

  await platform.sql(`UPDATE "Credential" SET "issuedAt" = now() - interval '1 year' WHERE name = 'cluster-ca'`);
  await platform.core.jobs.enqueue("provision", id);
  const [warning] = await eventually(async () => {
    const events = await eventsOf(platform, id, "cluster.ca_expiring");
    return events.length > 0 && events;
  });
  expect(warning.data.message).toContain(`airfield cluster rotate ${name} ca`);
  expect((await statusOf(platform, name)).phase).toBe("Ready");
});

it("rotates the CAs through crashes without refusing a client that follows, then refuses the old", async () => {
  const old = await kubeconfigOf(platform, name);
  let current = old;
  const traffic = startTraffic(() => current);
  await rotateWithCrashes("ca", async () => {
    await expect(platform.api.clusters.rotate.mutate({ org, name, target: "ca" })).rejects.toThrow(
      /Confirm its last stage/,
    );
    expect((await tenantClient(old).send("GET", configMaps)).status).toBe(200);
    current = await kubeconfigOf(platform, name);
  });
  expect((await traffic.stop()).failures).toEqual([]);

  const { ca } = readKubeconfig(await kubeconfigOf(platform, name));
  expect((await tenantClient(old, { ca }).send("GET", configMaps)).status).toBe(401);
  await expect(tenantClient(old).send("GET", configMaps)).rejects.toThrow(/certificate/);
  expect(conditionOf(await statusOf(platform, name), "AuthoritiesValid").status).toBe("True");
  await eventually(async () => {
    const published = await tenantClient(current).send("GET", `${configMaps}/kube-root-ca.crt`);
    expect(JSON.parse(published.body).data["ca.crt"]).toBe(ca);
  });
});

it("rotates the service-account key likewise", async () => {
  const kubeconfig = await kubeconfigOf(platform, name);
  await kubectl(kubeconfig, ["create", "serviceaccount", "robot"]);
  await kubectl(kubeconfig, [
    "create",
    "clusterrolebinding",
    "robot",
    "--clusterrole=cluster-admin",
    "--serviceaccount=default:robot",
  ]);
  const newToken = async () => (await kubectl(kubeconfig, ["create", "token", "robot"])).stdout.trim();
  const old = await newToken();
  await eventually(async () => (await tenantClient(kubeconfig, { token: old }).send("GET", configMaps)).status === 200);
  let traffic = startTraffic(() => kubeconfig, { token: old });
  await rotateWithCrashes("service-account-key", async () => {
    const token = await newToken();
    expect((await traffic.stop()).failures).toEqual([]);
    traffic = startTraffic(() => kubeconfig, { token });
  });
  expect((await traffic.stop()).failures).toEqual([]);
  expect((await tenantClient(kubeconfig, { token: old }).send("GET", configMaps)).status).toBe(401);
});

it("reissues every leaf, and no CA, for a rotation of the certificates", async () => {
  const list = async () => (await platform.api.clusters.certificates.query({ org, name })).items;
  const before = await list();
  await platform.api.clusters.rotate.mutate({ org, name, target: "certificates" });
  await eventually(async () => (await statusOf(platform, name)).rotation === null);
  for (const [index, { authority, fingerprint, reason }] of (await list()).entries()) {
    expect(fingerprint === before[index].fingerprint).toBe(authority);
    if (!authority) expect(reason).toBe("A rotation was requested.");
  }
  expect(new Set(filesOf(platform, id).files.map(({ mode }) => mode))).toEqual(new Set([0o600]));
});
