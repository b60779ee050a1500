import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { kubectl, readKubeconfig, servedCertificate, type TestHome, tenantClient } from "@airfield/testkit";
import { expect, test } from "./support/fixtures.ts";

function fixture(name: string) {
  return readFileSync(new URL(`../packages/manifest/test/fixtures/${name}.yaml`, import.meta.url), "utf8");
}

async function succeed(home: TestHome, line: string, stdin?: string) {
  const result = await home.cli(line.split(" "), { stdin });
  expect(result.code, result.stderr).toBe(0);
  return result;
}

async function json(home: TestHome, line: string, stdin?: string) {
  return JSON.parse((await succeed(home, `${line} -o json`, stdin)).stdout);
}

const wait = "--wait --timeout 200s";

test.describe("a cluster's life", () => {
  test.describe.configure({ mode: "serial" });
  let execKubeconfig = "";
  const namespaces = (kubeconfig: string) => kubectl(kubeconfig, ["get", "namespace", "default", "-o", "name"]);
  const allowed = { code: 0, stdout: "namespace/default\n", stderr: "" };

  test("create --wait shows the steps, outlasts a restart of the portal and prints the Ready cluster", async ({
    home,
  }) => {
    await succeed(home, "service stop worker");
    const creation = succeed(home, `cluster create life ${wait} -o json`);
    await expect.poll(async () => (await home.cli(["cluster", "get", "life"])).code).toBe(0);
    for (const action of ["stop web", "start web", "start worker"]) await succeed(home, `service ${action}`);
    const { stdout, stderr } = await creation;
    expect(JSON.parse(stdout)).toMatchObject({ name: "life", status: { phase: "Ready", observedGeneration: 1 } });
    expect(stderr).toMatch(/Lost the connection.*Connected again.*: done in \d+\.\ds/s);
  });

  test("a viewer's kubeconfig reads but does not write", async ({ home }) => {
    const { stdout } = await succeed(home, "cluster kubeconfig life --role viewer --ttl 10m");
    // The role `view` is empty until the controller manager has aggregated it.
    await expect.poll(() => namespaces(stdout)).toMatchObject(allowed);
    expect((await kubectl(stdout, ["create", "namespace", "mine"])).stderr).toContain("forbidden");
  });

  test("an exec kubeconfig holds no secret, and works from its cache while the portal is down", async ({ home }) => {
    execKubeconfig = (await succeed(home, "cluster kubeconfig life --exec")).stdout;
    expect(execKubeconfig).not.toContain(home.token);
    expect(execKubeconfig).not.toContain("client-key-data");
    expect(await namespaces(execKubeconfig)).toMatchObject(allowed);
    const cache = join(home.dir, "credentials");
    expect(readdirSync(cache).map((name) => statSync(join(cache, name)).mode & 0o777)).toEqual([0o600]);
    await succeed(home, "service stop web");
    const whileDown = await namespaces(execKubeconfig).finally(() => succeed(home, "service start web"));
    expect(whileDown).toMatchObject(allowed);
  });

  test("update --wait exits with 1 and the component's error when the change is rolled back", async ({ home }) => {
    const failed = await home.cli(`cluster update life --scheduler-arg=--kube-api-burst=-1 ${wait}`.split(" "));
    expect(failed).toMatchObject({ code: 1, stdout: "" });
    expect(failed.stderr).toMatch(/error: .*rolled back to generation 1.*burst is required/s);
    expect((await json(home, `cluster update life --clear scheduler-arg ${wait}`)).status.phase).toBe("Ready");
  });

  test("a CA rotation waits for --confirm, after which the plugin drops its cached certificate", async ({ home }) => {
    expect(await namespaces(execKubeconfig)).toMatchObject(allowed);
    await succeed(home, "cluster rotate life ca");
    const stage = async () => (await json(home, "cluster get life")).status.rotation?.stage;
    await expect.poll(stage, { timeout: 150_000 }).toBe("waiting");
    expect((await home.cli("cluster rotate life service-account-key --confirm".split(" "))).code).toBe(2);
    expect((await json(home, `cluster rotate life ca --confirm ${wait}`)).status.rotation).toBeNull();
    expect((await namespaces(execKubeconfig)).stderr).toContain("x509");
    expect(await namespaces((await succeed(home, "cluster kubeconfig life --exec")).stdout)).toMatchObject(allowed);
  });

  test("rotate certificates --wait returns once the new certificate is served", async ({ home }) => {
    const { endpoint } = (await json(home, "cluster get life")).status;
    const before = await servedCertificate(endpoint);
    await succeed(home, `cluster rotate life certificates ${wait}`);
    expect((await servedCertificate(endpoint)).serialNumber).not.toBe(before.serialNumber);
  });

  test("delete --wait returns once the cluster is gone, and its plugin is then refused", async ({ home }) => {
    await succeed(home, `cluster delete life ${wait}`);
    expect((await home.cli(["cluster", "get", "life"])).code).toBe(1);
    expect((await namespaces(execKubeconfig)).stderr).toContain('There is no cluster "life"');
  });
});

test.describe("manifests as users bring them", () => {
  const apply = (home: TestHome, manifest: string) =>
    json(home, `cluster apply -f - --org manifests ${wait}`, manifest);
  const kubeconfigOf = async (home: TestHome, name: string) =>
    (await succeed(home, `cluster kubeconfig ${name} --org manifests`)).stdout;

  async function servedNames(hostname: string, home: TestHome) {
    const router = (await json(home, "status")).services.find(({ name }) => name === "router");
    return (await servedCertificate(`https://${hostname}:${router.port}`)).subjectAltName?.split(", ") ?? [];
  }

  test.beforeAll(({ home }) => succeed(home, "org create manifests"));
  test.afterEach(async ({ home }) => {
    for (const { name } of (await json(home, "cluster list --org manifests")).items) {
      await succeed(home, `cluster delete ${name} --org manifests ${wait}`);
    }
  });

  test("a hostname with a port is served once, without the port, and a second apply changes nothing", async ({
    home,
  }) => {
    const { items, warnings } = await apply(home, fixture("host-with-port"));
    const [cluster] = items;
    expect(cluster.spec.endpoint).toMatchObject({ hostname: "api.shop.example.test", port: 443 });
    expect(new URL(readKubeconfig(await kubeconfigOf(home, "shop")).server).origin).toBe(
      "https://api.shop.example.test",
    );
    expect(warnings.join("\n")).toMatch(new RegExp(`1\\.34\\.1.*${cluster.status.version}`));
    expect(JSON.stringify(cluster)).not.toMatch(/00000000-0000|finalizer|192\.0\.2\.24/);
    const names = await servedNames("api.shop.example.test", home);
    expect(names.filter((name) => name.includes("shop.example.test"))).toEqual(["DNS:api.shop.example.test"]);
    expect(names).toContain("IP Address:10.95.0.1");

    const history = () => json(home, "event list --cluster shop --org manifests");
    const before = await history();
    const again = await apply(home, fixture("host-with-port"));
    expect(again).toMatchObject({ items: [{ id: cluster.id, generation: 1 }], plans: [{ action: "unchanged" }] });
    expect(await history()).toEqual(before);
  });

  test("a name that starts like an address is a DNS name, and route, certificate and kubeconfig follow it", async ({
    home,
  }) => {
    const [first, second] = ["192.0.2.4.nip.example.test", "192.0.2.5.nip.example.test"];
    const manifest = fixture("wildcard-dns-hostname");
    const { items, warnings } = await apply(home, manifest);
    expect(items).toMatchObject([{ name: "lab", status: { datastore: { name: "local" } } }]);
    expect(warnings).toContainEqual(expect.stringContaining("airfield admin datastore add"));
    expect(warnings).toContainEqual(expect.stringContaining('no datastore "lab-store"'));
    expect(await servedNames(first, home)).toContain(`DNS:${first}`);

    await apply(home, manifest.replace(".4.", ".5."));
    const kubeconfig = await kubeconfigOf(home, "lab");
    expect(new URL(readKubeconfig(kubeconfig).server).hostname).toBe(second);
    expect((await tenantClient(kubeconfig).send("GET", "/api/v1/namespaces")).status).toBe(200);
    expect(await servedNames(second, home)).toEqual(expect.arrayContaining([`DNS:${first}`, `DNS:${second}`]));

    await succeed(home, `cluster end-grace lab ${first} --org manifests ${wait}`);
    expect(await servedNames(second, home)).not.toContain(`DNS:${first}`);
  });

  test("a Node gets a /23 inside the cluster's own Pod range", async ({ home }) => {
    await apply(home, fixture("node-cidrs"));
    const kubeconfig = await kubeconfigOf(home, "own-cni");
    const node = JSON.stringify({ apiVersion: "v1", kind: "Node", metadata: { name: "first" } });
    expect((await kubectl(kubeconfig, ["create", "-f", "-"], { stdin: node })).code).toBe(0);
    const range = async () => (await kubectl(kubeconfig, ["get", "node/first", "-o=jsonpath={.spec.podCIDR}"])).stdout;
    await expect.poll(range, { timeout: 90_000 }).toBe("10.108.128.0/23");
  });

  test("a DNS address outside the service range is refused with 2, and nothing is created", async ({ home }) => {
    const both = `${fixture("node-cidrs")}---\n${fixture("dns-outside-range")}`;
    for (const stdin of [fixture("dns-outside-range"), both]) {
      const { code, stdout, stderr } = await home.cli("cluster apply -f - --org manifests".split(" "), { stdin });
      expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
      expect(stderr).toMatch(/dnsServiceIps\[0\].*10\.95\.0\.0\/16/);
    }
    expect(await json(home, "cluster list --org manifests")).toEqual({ items: [], nextCursor: null });
  });
});
