import { writeFileSync } from "node:fs";
import {
  errorMessage,
  type KubernetesSettings,
  type KubernetesSettingsInput,
  parseKubernetesSettings,
} from "@airfield/domain";
import { managementRbac } from "@airfield/k8s";
import { pins } from "@airfield/local";
import { parse } from "yaml";
import { startEtcd, type TestEtcd } from "../../etcd.ts";
import { eventually } from "../../eventually.ts";
import { kubectl } from "../../kubectl.ts";
import type { Image } from "../images.ts";
import { addressOf, createNetwork, removeNetwork } from "../network.ts";
import { TestNode } from "../node.ts";
import type { Testbed } from "../testbed.ts";
import { type ManagementControlPlane, runtimeAccount, startManagementControlPlane } from "./control-plane.ts";
import { controlPlaneImages, testRegistry } from "./images.ts";
import { serveLoadBalancers } from "./load-balancers.ts";
import { joinManagementNode } from "./node-setup.ts";

export interface ManagementOptions {
  /** Shares its network. Close the management cluster first. */
  bed?: Testbed;
  /** Of the control planes that it can run. */
  versions?: string[];
  images?: Image[];
  /** In place of those parts of the working settings. */
  settings?: KubernetesSettingsInput;
}

export interface TestManagementCluster extends Omit<ManagementControlPlane, "keys"> {
  /** Where pods reach the test. */
  address: string;
  node: TestNode;
  /** A store for tenants, which pods can reach. */
  etcd: TestEtcd;
  settings: KubernetesSettings;
  /** The admin's. */
  kubeconfig: string;
  /** Of a service account that has the least RBAC for `settings`. */
  runtimeKubeconfig: string;
  /** Its output. Throws when it fails. */
  kubectl(args: string[], stdin?: string): Promise<string>;
  /** What helps to understand a failure. */
  describe(): Promise<string>;
}

const nodeHost = 100;
export const managementNodeAddress = addressOf(nodeHost);

function withToken(kubeconfig: string, token: string): string {
  const document = parse(kubeconfig);
  document.users[0].user = { token };
  return JSON.stringify(document);
}

/** A real cluster of one confined node, with kube-proxy and load balancer addresses, and without DNS. */
export async function startManagementCluster(options: ManagementOptions = {}): Promise<TestManagementCluster> {
  const { bed, versions = [pins.kubernetes.default], images = [] } = options;
  const address = addressOf(1);
  const settings = parseKubernetesSettings({
    registry: testRegistry,
    network: { workerAccess: "service" },
    ...options.settings,
  });
  const cleanups: (() => Promise<void>)[] = [];
  async function close(): Promise<void> {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  }
  async function owned<Part extends { close(): Promise<void> }>(starting: Promise<Part>): Promise<Part> {
    const part = await starting;
    cleanups.push(() => part.close());
    return part;
  }

  if (bed === undefined) {
    await createNetwork();
    // This setting belongs to the namespace, which createNetwork has checked to be the test's own.
    writeFileSync("/proc/sys/net/ipv4/ip_forward", "1");
    cleanups.push(removeNetwork);
  }
  const parts = [
    owned(startManagementControlPlane(address)),
    owned(
      TestNode.start({ name: "management", images: [...versions.flatMap(controlPlaneImages), ...images] }, nodeHost),
    ),
    owned(startEtcd({ address })),
  ] as const;
  await Promise.allSettled(parts);
  try {
    const [{ keys, ...controlPlane }, node, etcd] = await Promise.all(parts);
    const { kubeconfig } = keys;
    const run = async (args: string[], stdin?: string): Promise<string> => {
      const { code, stdout, stderr } = await kubectl(kubeconfig, args, { stdin });
      if (code !== 0) throw new Error(`kubectl ${args.join(" ")} failed:\n${stdout}${stderr}`);
      return stdout;
    };
    const describe = async (): Promise<string> => {
      const views = await Promise.all([
        run(["get", "nodes,deployments,pods,services,endpointslices", "--all-namespaces", "-o", "wide"]).catch(
          errorMessage,
        ),
        run(["get", "events", "--all-namespaces", "--field-selector=type=Warning,reason!=MissingClusterDNS"]).catch(
          errorMessage,
        ),
        node.run("tail -n 8 /var/log/kube-proxy.log /var/log/pods/*/*/*.log").then(({ stdout }) => stdout),
      ]);
      return [...views, node.logs()].join("\n").replace(/^(.{300}).+$/gm, "$1");
    };

    const balancing = new AbortController();
    void serveLoadBalancers(controlPlane.api, balancing.signal);
    cleanups.push(async () => balancing.abort());
    await joinManagementNode(node, keys);
    for (const object of managementRbac(settings, runtimeAccount)) await controlPlane.api.apply(object);
    const token = await eventually(async () => {
      const secret = await controlPlane.api.read({ apiVersion: "v1", kind: "Secret", ...runtimeAccount });
      return Buffer.from(Object(secret?.data).token, "base64").toString();
    });
    await eventually(async () => {
      const taints = Object(
        (await controlPlane.api.read({ apiVersion: "v1", kind: "Node", name: node.name }))?.spec,
      ).taints;
      if (taints) throw new Error(`The node is not ready: ${JSON.stringify(taints)}\n${node.logs()}`);
    });
    const runtimeKubeconfig = withToken(kubeconfig, token);
    return {
      ...controlPlane,
      address,
      node,
      etcd,
      settings,
      kubeconfig,
      runtimeKubeconfig,
      kubectl: run,
      describe,
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
