import { kubernetesBinary, pins } from "@airfield/local";
import { eventually, kubectl } from "@airfield/testkit";
import {
  addonImages,
  busyboxImage,
  confinedAddons,
  startTestbed,
  type Testbed,
  type TestNode,
} from "@airfield/testkit/nodes";
import { afterAll, beforeAll, beforeEach, expect, onTestFailed } from "vitest";

export const ref = { org: "default", name: "shop" };
export const hostnames = ["first", "second", "third"].map((label) => `${label}.example.test`);
export const slowly = { timeoutMs: 120_000, intervalMs: 500 };

// Each test file has modules of its own, and so one testbed.
export let bed: Testbed;
export let node: TestNode;
export let kubeconfig: string;
export let joinCommand: string;

export const cli = (line: string) => bed.platform.cli(line);

export async function printed(line: string) {
  const { code, stdout, stderr } = await cli(line);
  expect(code, stderr).toBe(0);
  return stdout;
}

export const status = async () => (await bed.platform.api.clusters.get.query(ref)).status;
export const nodes = async () => (await bed.platform.api.clusters.nodes.query(ref)).items;

// Only the nodes know the hostnames, so the test uses the cluster's own port.
export async function fetchKubeconfig() {
  const issued = await bed.platform.api.clusters.kubeconfig.mutate(ref);
  kubeconfig = issued.kubeconfig.replace(/server: .*/, `server: ${(await status()).directEndpoint}`);
}

export async function k(line: string, ...more: string[]) {
  const { code, stdout, stderr } = await kubectl(kubeconfig, [...line.split(" "), ...more]);
  if (code !== 0) throw new Error(`kubectl ${line}: ${stdout}${stderr}`);
  return stdout;
}

export const inPod = (script: string) => k("exec web -- sh -c", script);
const heartbeat = () => k("get lease a -n kube-node-lease -o jsonpath={.spec.renewTime}");

export async function nextHeartbeat() {
  const before = await eventually(heartbeat, slowly);
  await eventually(async () => (await heartbeat()) !== before, slowly);
}

/** Gives the suite a cluster with add-ons, the node `a` joined through the printed command, and the pod `web` on it. */
export function useJoinedNode() {
  beforeAll(async () => {
    bed = await startTestbed({ settings: { AIRFIELD_HOSTNAME_GRACE: "3s", AIRFIELD_ROTATION_PAUSE: "1s" } });
    const spec = { endpoint: { hostname: hostnames[0] }, addons: confinedAddons };
    await bed.platform.api.clusters.create.mutate({ ...ref, spec });
    const client = {
      name: "example.test/client:1",
      files: { "/bin/kubectl": kubernetesBinary(pins.kubernetes.default, "kubectl") },
      entrypoint: busyboxImage.entrypoint,
    };
    node = await bed.addNode({ name: "a", images: [...addonImages(), client], hostnames });
    await bed.platform.ready(ref.name);
    await fetchKubeconfig();
    joinCommand = await printed("cluster join-command shop");
    await node.join(joinCommand);
    const serve = "echo started; echo page >/tmp/index.html; exec httpd -f -p 8080 -h /tmp";
    await eventually(() => k("run web --image=example.test/client:1 --command -- sh -c", serve));
    await k("wait pod/web --for=condition=Ready --timeout=100s");
    // Without a probe, Ready only says that the shell was started.
    await eventually(() => inPod("test -e /tmp/index.html"));
    await eventually(async () => expect(await nodes()).toMatchObject([{ ready: true }]), slowly);
  });
  afterAll(() => bed?.close());
  beforeEach(() =>
    onTestFailed(async () => {
      const pods = await node.run("tail -n 12 /var/log/pods/*/*/*.log");
      console.error(node.logs(), pods.stdout, await k("get pods,nodes -A").catch(String));
    }),
  );
}
