import { readFileSync } from "node:fs";
import { kubectl, readKubeconfig, servedCertificate, type TestHome, tenantClient } from "@airfield/testkit";
import { airfield, airfieldJson } from "./support/cli.ts";
import { expect, test } from "./support/fixtures.ts";

function fixture(name: string) {
  return readFileSync(new URL(`../packages/manifest/test/fixtures/${name}.yaml`, import.meta.url), "utf8");
}

const wait = "--wait --timeout 200s";

test.describe("manifests as users bring them", () => {
  const apply = (home: TestHome, manifest: string) =>
    airfieldJson(home, `cluster apply -f - --org manifests ${wait}`, manifest);
  const kubeconfigOf = async (home: TestHome, name: string) =>
    await airfield(home, `cluster kubeconfig ${name} --org manifests`);

  async function servedNames(hostname: string, home: TestHome) {
    const router = (await airfieldJson(home, "status")).services.find(({ name }) => name === "router");
    return (await servedCertificate(`https://${hostname}:${router.port}`)).subjectAltName?.split(", ") ?? [];
  }

  test.beforeAll(({ home }) => airfield(home, "org create manifests"));
  test.afterEach(async ({ home }) => {
    for (const { name } of (await airfieldJson(home, "cluster list --org manifests")).items) {
      await airfield(home, `cluster delete ${name} --org manifests ${wait}`);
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

    const history = () => airfieldJson(home, "event list --cluster shop --org manifests");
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

    await airfield(home, `cluster end-grace lab ${first} --org manifests ${wait}`);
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
    expect(await airfieldJson(home, "cluster list --org manifests")).toEqual({ items: [], nextCursor: null });
  });
});
