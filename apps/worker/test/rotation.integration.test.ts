import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runProgram } from "@airfield/local";
import { splitCertificates } from "@airfield/pki";
import { eventually, readKubeconfig, servedCertificate, startPlatform, tenantClient } from "@airfield/testkit";
import { expect, it, onTestFinished } from "vitest";
import { conditionOf, configMaps, filesOf, kubeconfigOf, org, startTraffic, statusOf } from "./support.ts";

const name = "rotating";

async function rsaAuthority(folder) {
  const [key, certificate, bundle] = ["own.key", "own.crt", "own.p12"].map((file) => join(folder, file));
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

it("serves under an imported CA, rotates it without refusing a client that follows, then refuses the old", async () => {
  const platform = await startPlatform({ settings: { AIRFIELD_ROTATION_PAUSE: "0s" } });
  onTestFinished(() => platform.close());
  const { certificate, pkcs12 } = await rsaAuthority(platform.home);
  await platform.api.clusters.create.mutate({ org, name, certificateAuthority: { pkcs12, password: "open" } });
  const { id, status } = await platform.ready(name);
  expect((await servedCertificate(status.endpoint)).verify(certificate.publicKey)).toBe(true);
  expect(conditionOf(status, "AuthoritiesValid").status).toBe("True");

  const old = await kubeconfigOf(platform, name);
  let current = old;
  const traffic = startTraffic(() => current);
  await platform.api.clusters.rotate.mutate({ org, name, target: "ca" });
  expect((await platform.ready(name)).status.rotation).toMatchObject({ stage: "waiting", confirmed: false });
  expect((await tenantClient(old).send("GET", configMaps)).status).toBe(200);
  current = await kubeconfigOf(platform, name);
  const watch = await tenantClient(old).watch(configMaps);
  await platform.api.clusters.confirmRotation.mutate({ org, name });
  await eventually(async () => (await statusOf(platform, name)).rotation === null);
  expect(watch.ended).toBe(true);
  await platform.ready(name);
  expect((await traffic.stop()).failures).toEqual([]);
  expect(new Set(filesOf(platform, id).files.map(({ mode }) => mode))).toEqual(new Set([0o600]));

  const { ca } = readKubeconfig(await kubeconfigOf(platform, name));
  expect((await tenantClient(old, { ca }).send("GET", configMaps)).status).toBe(401);
  await expect(tenantClient(old).send("GET", configMaps)).rejects.toThrow(/certificate/);
  expect(conditionOf(await statusOf(platform, name), "AuthoritiesValid").status).toBe("True");
  const forAggregatedApis = "/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication";
  const { data } = JSON.parse((await tenantClient(current).send("GET", forAggregatedApis)).body);
  expect(splitCertificates(data["client-ca-file"])).toHaveLength(2);
  expect(data["client-ca-file"]).toContain(ca);
  expect(splitCertificates(data["requestheader-client-ca-file"])).toHaveLength(1);
  await eventually(async () => {
    const published = await tenantClient(current).send("GET", `${configMaps}/kube-root-ca.crt`);
    expect(JSON.parse(published.body).data["ca.crt"]).toBe(ca);
  });
});
