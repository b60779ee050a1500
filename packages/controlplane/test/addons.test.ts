import { parseClusterSpec } from "@airfield/domain";
import { createAuthority } from "@airfield/pki";
import { expect, it } from "vitest";
import { addonManifests, restartedComponents } from "../src/index.ts";

const authority = async (commonName) =>
  (await createAuthority({ commonName, lifetimeSeconds: 3600, now: new Date() })).certificate;
const [first, second] = [await authority("first"), await authority("second")];
const specOf = (addons, rest = {}) => parseClusterSpec({ addons, ...rest }).spec;

function render(addons = {}, input = {}) {
  const base = { spec: specOf(addons), version: "1.34.3", endpoint: "https://192.0.2.1:6443", authorities: [first] };
  const objects = addonManifests({ ...base, ...input }).flatMap((addon) => addon.objects);
  return Object.fromEntries(objects.map((object) => [`${object.kind}/${object.metadata.name}`, object]));
}

const containerOf = (workload) => workload.spec.template.spec.containers[0];

it("keeps kube-proxy at the version that runs until the API server has the new one", () => {
  expect(containerOf(render({}, { version: "1.33.4" })["DaemonSet/kube-proxy"]).image).toBe(
    "registry.k8s.io/kube-proxy:v1.33.4",
  );
});

it.each([
  ["mirror.example.test:5000/proxy", "mirror.example.test:5000/proxy:v1.34.3"],
  ["mirror.example.test/proxy:v1.33.0", "mirror.example.test/proxy:v1.33.0"],
  [`proxy@sha256:${"a".repeat(64)}`, `proxy@sha256:${"a".repeat(64)}`],
])("gives the image %s a tag only if it has none", (image, wanted) => {
  expect(containerOf(render({ kubeProxy: { image } })["DaemonSet/kube-proxy"]).image).toBe(wanted);
});

it("replaces the pods when the trusted CAs change", () => {
  const [before, after] = [render(), render({}, { authorities: [first, second] })];
  expect(after["ConfigMap/coredns"].data["ca.crt"]).toContain(second.trim());
  for (const name of ["Deployment/coredns", "DaemonSet/kube-proxy"]) {
    expect(after[name].spec.template).not.toEqual(before[name].spec.template);
  }
});

it("gives kube-proxy what a confined node needs, in units that Go reads", () => {
  const conntrack = { maxPerCore: 0, tcpEstablishedTimeout: "1d", tcpCloseWaitTimeout: "0s" };
  const objects = render({ kubeProxy: { privileged: false, conntrack } });
  expect(JSON.parse(objects["ConfigMap/kube-proxy"].data["config.conf"]).conntrack).toEqual({
    ...conntrack,
    tcpEstablishedTimeout: "86400s",
  });
  expect(containerOf(objects["DaemonSet/kube-proxy"]).securityContext.privileged).toBeUndefined();
});

it("probes only the plugins that the Corefile has", () => {
  const container = containerOf(
    render({ coreDns: { corefile: ". {\n health :9090\n # ready\n}" } })["Deployment/coredns"],
  );
  expect(container.livenessProbe.httpGet).toEqual({ path: "/health", port: 9090 });
  expect(container.readinessProbe.tcpSocket).toEqual({ port: 53 });
});

it("restarts no component for a change to CoreDNS or kube-proxy", () => {
  expect(restartedComponents(specOf({}), specOf({ coreDns: { enabled: false }, kubeProxy: { mode: "ipvs" } }))).toEqual(
    [],
  );
});

it("parses canonical add-ons to themselves", () => {
  const konnectivity = { enabled: true, serverAddress: "[FD00::1]:8132", certificateAuthority: first };
  const spec = specOf({ registry: "mirror.example.test/", coreDns: { corefile: ". {\r\n whoami\r\n}" }, konnectivity });
  expect(parseClusterSpec(spec)).toEqual({ spec, warnings: [], origins: expect.any(Map) });
  expect(containerOf(render(spec.addons)["DaemonSet/konnectivity-agent"]).args).toContain(
    "--proxy-server-host=fd00::1",
  );
});

it.each([
  [{ registry: "https://user:secret@mirror.example.test" }, "registry: This is not a registry"],
  [{ coreDns: { image: "Not An Image" } }, "coreDns.image: This is not an image"],
  [{ coreDns: { corefile: ". {\n whoami" } }, "coreDns.corefile: The braces do not match"],
  [{ coreDns: { corefile: "# {" } }, "coreDns.corefile: This has no server block"],
  [{ coreDNS: {} }, 'Did you mean "coreDns"'],
  [{ kubeProxy: { image: "proxy:v1.31.0" } }, "kubeProxy.image: kube-proxy 1.31 is newer than the API server, 1.30"],
  [{ kubeProxy: { mode: "nftables" } }, "kubeProxy.mode: nftables needs Kubernetes 1.31"],
  [{ kubeProxy: { conntrack: { tcpCloseWaitTimeout: "soon" } } }, "is not a duration"],
  [{ konnectivity: { enabled: true } }, "konnectivity.serverAddress: This is required"],
  [{ konnectivity: { serverAddress: "tunnel.example.test" } }, "one host and its port"],
])("refuses %j", (addons, message) => {
  expect(() => specOf(addons, { version: "1.30" })).toThrow(message);
});
