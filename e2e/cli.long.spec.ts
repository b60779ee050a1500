import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { kubectl, servedCertificate } from "@airfield/testkit";
import { airfield, airfieldJson } from "./support/cli.ts";
import { expect, test } from "./support/fixtures.ts";

const wait = "--wait --timeout 200s";

const namespaces = (kubeconfig: string) => kubectl(kubeconfig, ["get", "namespace", "default", "-o", "name"]);
const allowed = { code: 0, stdout: "namespace/default\n", stderr: "" };

test("create --wait shows the steps and outlasts a restart of the portal, and delete --wait ends the access", async ({
  home,
}) => {
  await airfield(home, "service stop worker");
  const creation = home.cli(`cluster create life ${wait} -o json`.split(" "));
  await expect.poll(async () => (await home.cli(["cluster", "get", "life"])).code).toBe(0);
  for (const action of ["stop web", "start web", "start worker"]) await airfield(home, `service ${action}`);
  const { code, stdout, stderr } = await creation;
  expect(code, stderr).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ name: "life", status: { phase: "Ready", observedGeneration: 1 } });
  expect(stderr).toMatch(/Lost the connection.*Connected again.*: done in \d+\.\ds/s);

  const execKubeconfig = await airfield(home, "cluster kubeconfig life --exec");
  expect(await namespaces(execKubeconfig)).toMatchObject(allowed);
  await airfield(home, `cluster delete life ${wait}`);
  expect((await home.cli(["cluster", "get", "life"])).code).toBe(1);
  expect((await namespaces(execKubeconfig)).stderr).toContain('There is no cluster "life"');
});

test("an exec kubeconfig holds no secret, and works from its cache while the portal is down", async ({
  home,
  cluster,
}) => {
  const execKubeconfig = await airfield(home, `cluster kubeconfig ${cluster} --exec`);
  expect(execKubeconfig).not.toContain(home.token);
  expect(execKubeconfig).not.toContain("client-key-data");
  expect(await namespaces(execKubeconfig)).toMatchObject(allowed);
  const cache = join(home.dir, "credentials");
  expect(new Set(readdirSync(cache).map((name) => statSync(join(cache, name)).mode & 0o777))).toEqual(new Set([0o600]));
  await airfield(home, "service stop web");
  const whileDown = await namespaces(execKubeconfig).finally(() => airfield(home, "service start web"));
  expect(whileDown).toMatchObject(allowed);
});

test("update --wait exits with 1 and the component's error when the change is rolled back", async ({
  home,
  cluster,
}) => {
  const { generation } = await airfieldJson(home, `cluster get ${cluster}`);
  const failed = await home.cli(`cluster update ${cluster} --scheduler-arg=--kube-api-burst=-1 ${wait}`.split(" "));
  expect(failed).toMatchObject({ code: 1, stdout: "" });
  expect(failed.stderr).toMatch(
    new RegExp(`error: .*Generation ${generation + 1} .* had settings rolled back.*burst is required`, "s"),
  );
  expect((await airfieldJson(home, `cluster update ${cluster} --clear scheduler-arg ${wait}`)).status.phase).toBe(
    "Ready",
  );
});

test("a CA rotation waits for --confirm, after which the plugin drops its cached certificate", async ({
  home,
  cluster,
}) => {
  const execKubeconfig = await airfield(home, `cluster kubeconfig ${cluster} --exec`);
  expect(await namespaces(execKubeconfig)).toMatchObject(allowed);
  await airfield(home, `cluster rotate ${cluster} ca`);
  const stage = async () => (await airfieldJson(home, `cluster get ${cluster}`)).status.rotation?.stage;
  await expect.poll(stage, { timeout: 150_000 }).toBe("waiting");
  expect((await home.cli(`cluster rotate ${cluster} service-account-key --confirm`.split(" "))).code).toBe(2);
  expect((await airfieldJson(home, `cluster rotate ${cluster} ca --confirm ${wait}`)).status.rotation).toBeNull();
  expect((await namespaces(execKubeconfig)).stderr).toContain("x509");
  expect(await namespaces(await airfield(home, `cluster kubeconfig ${cluster} --exec`))).toMatchObject(allowed);
});

test("rotate certificates --wait returns once the new certificate is served", async ({ home, cluster }) => {
  const { endpoint } = (await airfieldJson(home, `cluster get ${cluster}`)).status;
  const before = await servedCertificate(endpoint);
  await airfield(home, `cluster rotate ${cluster} certificates ${wait}`);
  expect((await servedCertificate(endpoint)).serialNumber).not.toBe(before.serialNumber);
});
