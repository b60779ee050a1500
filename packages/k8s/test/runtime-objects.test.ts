import { parseKubernetesSettings, rangeContains } from "@airfield/domain";
import { describe, expect, it } from "vitest";
import { endpointOf } from "../src/runtime/endpoints.ts";
import { deployment } from "../src/runtime/objects/deployment.ts";
import { networkPolicies } from "../src/runtime/objects/network-policy.ts";
import { checkRendering } from "../src/runtime/plan.ts";
import { crashOf, refusalOf, troubleOf } from "../src/runtime/pods.ts";

function renderingWith({ etcd = "https://10.9.0.1:2379", allowedCidrs = [], args = [] }) {
  const processes = [{ args: [`--etcd-servers=${etcd}`, ...args] }];
  return { clusterId: "c1", files: [], processes, route: { port: 443, hostnames: [], allowedCidrs } };
}

describe("an API server's network policy", () => {
  const policies = (network = {}, rendering = {}, outgoingArgs = []) =>
    networkPolicies(renderingWith(rendering), parseKubernetesSettings({ network }), outgoingArgs);

  /** Reads the rules as Kubernetes specifies them, for a TCP connection to an address outside kube-system. */
  function mayDial(destination: string, ...inputs) {
    const [, address, port] = /^(.*):(\d+)$/.exec(destination);
    const single = `${address}/${address.includes(":") ? 128 : 32}`;
    const holds = (cidr) => rangeContains(cidr, single);
    return policies(...inputs)[1].spec.egress.some(
      ({ ports, to }) =>
        (!ports?.length || ports.some((each) => each.protocol === "TCP" && each.port === Number(port))) &&
        (!to?.length || to.some(({ ipBlock }) => ipBlock && holds(ipBlock.cidr) && !ipBlock.except?.some(holds))),
    );
  }

  it.each([
    ["203.0.113.7:443", true],
    ["2001:db8::1:443", true],
    ["10.9.0.1:2379", true],
    ["10.9.0.1:5432", false],
    ["10.244.3.4:6443", false],
    ["172.20.0.1:443", false],
    ["fd00::1:443", false],
    ["169.254.1.1:80", false],
  ])("by default answers %s with %s", (destination, allowed) => {
    expect(mayDial(destination)).toBe(allowed);
  });

  it("opens the ranges of tenants' nodes, and no setting opens link-local addresses", () => {
    expect(
      ["10.50.1.1:10250", "10.51.1.1:10250"].map((each) => mayDial(each, { tenantCidrs: ["10.50.0.0/16"] })),
    ).toEqual([true, false]);
    for (const network of [{ blockedCidrs: [] }, { tenantCidrs: ["0.0.0.0/0", "169.254.1.0/24", "::/0"] }]) {
      const named = { etcd: "https://etcd.example.test:80" };
      expect(["169.254.1.1:80", "fe80::1:80"].map((each) => mayDial(each, network, named))).toEqual([false, false]);
    }
  });

  it("blocks the private ranges also when others are added", () => {
    const dialled = ["203.0.113.7:443", "10.244.3.4:6443", "fd00::1:443", "198.51.100.7:443"];
    const allowed = dialled.filter((each) => mayDial(each, { blockedCidrs: ["203.0.113.0/24"] }));
    expect(allowed).toEqual(["198.51.100.7:443"]);
  });

  it.each([
    [{ tenantCidrs: ["10.128.0.0/9"], blockedCidrs: ["10.244.0.0/16"] }, ["10.130.0.1:443"]],
    [{ tenantCidrs: ["10.244.0.0/16"], blockedCidrs: ["10.244.0.0/16"] }, []],
    [{ tenantCidrs: ["10.130.0.0/16"], blockedCidrs: ["0.0.0.0/0"] }, ["10.130.0.1:443"]],
    [{ tenantCidrs: ["10.0.0.0/8"] }, ["10.130.0.1:443", "10.244.3.4:6443"]],
  ])("lets the narrower range decide in %j", (network, allowed) => {
    expect(["10.130.0.1:443", "10.244.3.4:6443"].filter((each) => mayDial(each, network))).toEqual(allowed);
  });

  it("keeps the former datastore open to an API server that is being replaced", () => {
    const former = ["--etcd-servers=https://10.8.0.1:2379"];
    expect([[], former].map((args) => mayDial("10.8.0.1:2379", {}, {}, args))).toEqual([false, true]);
  });

  it("does not turn into a rule without peers when everything is blocked", () => {
    expect(mayDial("203.0.113.7:443", { blockedCidrs: ["0.0.0.0/0", "::/0"] })).toBe(false);
  });

  it("comes with one that lets the other pods reach only their own API server", () => {
    const own = { podSelector: { matchLabels: { "airfield/role": "api-server" } } };
    expect(policies()[0].spec).toMatchObject({ podSelector: {}, ingress: [], egress: [{ to: [own] }] });
  });
});

describe("an API server's Deployment", () => {
  const resources = { apiServer: { cpuMillis: 400, memoryMiB: 640, memoryLimitMiB: 1536 } };
  const process = {
    component: "apiServer",
    binary: "kube-apiserver",
    version: "1.34.3",
    args: [],
    env: {},
    probes: {},
  };
  const settings = parseKubernetesSettings({ registry: "registry.example.test/k8s" });
  const workload = { rendering: { clusterId: "c1", resources }, settings, process, role: "api-server", replicas: 2 };
  const pod = deployment(workload).spec.template.spec;

  it("has the region's image and the plan's size", () => {
    expect(pod.containers[0]).toMatchObject({
      image: "registry.example.test/k8s/kube-apiserver:v1.34.3",
      resources: { requests: { cpu: "400m", memory: "640Mi" }, limits: { memory: "1536Mi" } },
    });
  });

  it("spreads its pods over nodes and zones, where there is room", () => {
    const labelSelector = { matchLabels: { "airfield/role": "api-server" } };
    expect(pod.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution).toMatchObject([
      { podAffinityTerm: { topologyKey: "kubernetes.io/hostname", labelSelector } },
    ]);
    expect(pod.topologySpreadConstraints).toMatchObject([
      { topologyKey: "topology.kubernetes.io/zone", whenUnsatisfiable: "ScheduleAnyway", labelSelector },
    ]);
  });
});

describe("a load balancer's address", () => {
  function endpointWith(ingress) {
    const objects = new Map([
      ["Service/api-server", { spec: { type: "LoadBalancer" }, status: { loadBalancer: { ingress } } }],
      ["Service/internal", { spec: { clusterIP: "10.0.0.2" } }],
    ]);
    return endpointOf({ objects, pods: [] }, parseKubernetesSettings({}));
  }

  it("is waited for, may be a name, and does not follow the order of several", () => {
    expect(endpointWith([])).toMatchObject({ state: "pending" });
    expect(endpointWith([{ hostname: "LB.example.test" }])).toMatchObject({ address: "lb.example.test", port: 443 });
    const several = [{ ip: "203.0.113.2" }, { ip: "203.0.113.1" }];
    expect(endpointWith(several)).toEqual(endpointWith(several.toReversed()));
  });
});

describe("a rendering that a region cannot serve", () => {
  it("is refused by its field", () => {
    const nodePorts = parseKubernetesSettings({ service: { type: "NodePort", nodeAddress: "192.0.2.1" } });
    expect(() => checkRendering(renderingWith({ allowedCidrs: ["203.0.113.0/24"] }), nodePorts)).toThrow(
      "spec.endpoint.allowedCidrs",
    );
    expect(() => checkRendering(renderingWith({ args: ["--egress-selector-config-file=x"] }), nodePorts)).toThrow(
      "spec.addons.konnectivity",
    );
  });
});

describe("trouble that a confined node cannot bring about", () => {
  it("names the memory limit, and does not blame the settings", () => {
    const name = "kube-apiserver";
    const lastState = { terminated: { reason: "OOMKilled", exitCode: 137 } };
    const pod = {
      spec: { containers: [{ name, resources: { limits: { memory: "2Gi" } } }] },
      status: {
        containerStatuses: [{ name, restartCount: 3, state: { waiting: { reason: "CrashLoopBackOff" } }, lastState }],
      },
    };
    expect(troubleOf(pod, "API server")).toEqual({
      reason: "OutOfMemory",
      message: expect.stringContaining("The API server ran out of memory, at a limit of 2Gi."),
    });
    expect(crashOf(pod)).toMatchObject({ exit: "out of memory, and it keeps crashing", cannotStart: false });
  });

  it("passes on why a quota refused a pod", () => {
    const message = 'pods "api-server-1" is forbidden: exceeded quota: small';
    const deployment = { status: { conditions: [{ type: "ReplicaFailure", status: "True", message }] } };
    expect(refusalOf(deployment, "API server")?.message).toContain("pod (exceeded quota: small)");
  });
});
