import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { kubernetesBinary, pins } from "@airfield/local";
import { eventually, freePort, kubectl } from "@airfield/testkit";
import {
  addonImages,
  busyboxImage,
  confinedAddons,
  describeWithNodes,
  startTestbed,
  type Testbed,
  type TestNode,
} from "@airfield/testkit/nodes";
import { afterAll, beforeAll, beforeEach, expect, it, onTestFailed, onTestFinished } from "vitest";
import { runCli } from "./run-cli.ts";

const ref = { org: "default", name: "shop" };
const [first, second, third] = ["first", "second", "third"].map((label) => `${label}.example.test`);
const slowly = { timeoutMs: 120_000, intervalMs: 1000 };

let bed: Testbed;
let node: TestNode;
let kubeconfig: string;

function cli(line: string) {
  const { url, token, home } = bed.platform;
  return runCli(line.split(" "), { AIRFIELD_URL: url, AIRFIELD_TOKEN: token, AIRFIELD_HOME: home });
}

async function printed(line: string) {
  const { code, stdout, stderr } = await cli(line);
  expect(code, stderr).toBe(0);
  return stdout;
}

const status = async () => (await bed.platform.api.clusters.get.query(ref)).status;
const nodes = async () => (await bed.platform.api.clusters.nodes.query(ref)).items;
const hold = async () => (await status()).conditions.find(({ type }) => type === "NodesMoved")?.message;

// Only the nodes know the hostnames, so the test uses the cluster's own port.
async function fetchKubeconfig() {
  const issued = await bed.platform.api.clusters.kubeconfig.mutate(ref);
  kubeconfig = issued.kubeconfig.replace(/server: .*/, `server: ${(await status()).directEndpoint}`);
}

async function k(line: string, ...more: string[]) {
  const { code, stdout, stderr } = await kubectl(kubeconfig, [...line.split(" "), ...more]);
  if (code !== 0) throw new Error(`kubectl ${line}: ${stdout}${stderr}`);
  return stdout;
}

const inPod = (script: string) => k("exec web -- sh -c", script);
const podIdentity = () => k("get pod web -o", "jsonpath={.status.containerStatuses[0].containerID}");
const heartbeat = () => k("get lease a -n kube-node-lease -o jsonpath={.spec.renewTime}");
const readySince = () => k("get node a -o", "jsonpath={.status.conditions[?(@.status=='True')].lastTransitionTime}");

async function nextHeartbeat() {
  const before = await eventually(heartbeat, slowly);
  await eventually(async () => (await heartbeat()) !== before, slowly);
}

/** How often a restarted kubelet said NotReady only because its start-up checks had not run yet, as upstream's does. */
async function earlyReports() {
  const causes = "pleg has yet to be successful|may not have completed yet|CSINode is not yet initialized";
  return (await node.run(`grep -cE 'Node became not ready.*(${causes})' /var/log/kubelet.log`)).stdout;
}

async function changeHostname(hostname: string) {
  await printed(`cluster update shop --hostname ${hostname} --wait --timeout 3m`);
}

async function moveNode() {
  expect(await node.run(await printed("cluster move-command shop"))).toMatchObject({ code: 0 });
  return node.reportedReady();
}

describeWithNodes("a real node", () => {
  beforeAll(async () => {
    bed = await startTestbed({ settings: { AIRFIELD_HOSTNAME_GRACE: "3s", AIRFIELD_ROTATION_PAUSE: "1s" } });
    const spec = { endpoint: { hostname: first }, addons: confinedAddons };
    await bed.platform.api.clusters.create.mutate({ ...ref, spec });
    const client = {
      name: "example.test/client:1",
      files: { "/bin/kubectl": kubernetesBinary(pins.kubernetes.default, "kubectl") },
      entrypoint: busyboxImage.entrypoint,
    };
    node = await bed.addNode({ name: "a", images: [...addonImages(), client], hostnames: [first, second, third] });
    await bed.platform.ready(ref.name);
    await fetchKubeconfig();
  });
  afterAll(() => bed?.close());
  beforeEach(() =>
    onTestFailed(async () => {
      const pods = await node.run("tail -n 12 /var/log/pods/*/*/*.log");
      console.error(node.logs(), pods.stdout, await k("get pods,nodes -A").catch(String));
    }),
  );

  it("joins through the printed command, goes Ready and is listed", async () => {
    const command = await printed("cluster join-command shop");
    expect(command).toMatch(/^kubeadm join first\.example\.test:\d+ --token \S+ --discovery-token-ca-cert-hash \S+\n$/);
    await node.join(command);
    const { endpoint } = await status();
    const listed = { name: "a", ready: true, kubeletVersion: `v${pins.kubernetes.default}`, address: node.address };
    await eventually(async () => expect(await nodes()).toMatchObject([{ ...listed, endpoint }]));
    expect(await printed("cluster nodes shop")).toMatch(/^a +Ready +v1\./m);
  });

  it("runs a pod, with logs, exec and port-forward", async () => {
    const serve = "echo started; echo page >/tmp/index.html; exec httpd -f -p 8080 -h /tmp";
    await eventually(() => k("run web --image=example.test/client:1 --command -- sh -c", serve));
    await k("wait pod/web --for=condition=Ready --timeout=100s");
    // Without a probe, Ready only says that the shell was started.
    await eventually(async () => expect(await k("logs web")).toBe("started\n"));
    expect(await inPod("hostname")).toBe("web\n");

    const [path, port] = [join(bed.platform.home, "kubeconfig"), await freePort()];
    writeFileSync(path, kubeconfig);
    const args = [`--kubeconfig=${path}`, `--cache-dir=${path}.cache`, "port-forward", "web", `${port}:8080`];
    const forward = spawn(kubernetesBinary(pins.kubernetes.default, "kubectl"), args);
    onTestFinished(() => void forward.kill());
    await once(forward.stdout, "data");
    expect(await (await fetch(`http://127.0.0.1:${port}/`)).text()).toBe("page\n");
  });

  it("lets the pod resolve a name through CoreDNS, and reach the API through its Service", async () => {
    const lookUp = "nslookup -type=a kubernetes.default.svc.cluster.local";
    await eventually(
      async () => expect(await inPod(lookUp)).toMatch(/10\.96\.0\.10.*Address: 10\.96\.0\.1\n/s),
      slowly,
    );
    expect(await inPod("echo $KUBERNETES_SERVICE_HOST")).toBe("10.96.0.1\n");
    expect(await inPod("kubectl auth whoami")).toContain("system:serviceaccount:default:default");
  });

  it("causes no write with its heartbeats, and one with a change", async () => {
    const version = () => bed.platform.sql(`SELECT xmin::text FROM "Node"`);
    const before = await version();
    const beat = [{ op: "replace", path: "/status/conditions/0/lastHeartbeatTime", value: new Date().toISOString() }];
    await k("patch node a --subresource=status --type=json -p", JSON.stringify(beat));
    await nextHeartbeat();
    expect(await version()).toEqual(before);
    await k("cordon a");
    await eventually(async () => expect(await nodes()).toMatchObject([{ unschedulable: true }]));
    await k("uncordon a");
  });

  it("keeps its former hostname alive until it is moved", async () => {
    await changeHostname(second);
    await eventually(async () => expect(await hold()).toContain(`Node a still depends on ${first}`));
    const refused = await cli(`cluster end-grace shop ${first}`);
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("airfield cluster move-command shop") });
    expect((await node.run("kubectl --kubeconfig=/etc/kubernetes/kubelet.conf get node a")).code).toBe(0);

    await moveNode();
    await eventually(async () => expect((await status()).formerHostnames).toEqual([]));
    await eventually(async () => expect(await hold()).toBeUndefined());
    expect((await node.run("cat /etc/kubernetes/kubelet.conf")).stdout).toContain(second);
    await nextHeartbeat();
  });

  it("is left as it was by a move whose token was revoked", async () => {
    const settings = async () => (await node.run("cd /etc/kubernetes; ls; cat kubelet.conf pki/ca.crt")).stdout;
    const before = await settings();
    const { id, token, command } = JSON.parse(await printed("cluster move-command shop -o json"));
    await printed(`cluster join-token revoke shop ${id}`);
    const certificateless = kubeconfig.replace(/client-(certificate|key)-data: .*/g, "");
    const ask = () => kubectl(certificateless, ["get", "--raw=/version", `--token=${token}`]);
    await eventually(async () => expect((await ask()).stderr).toContain("Unauthorized"));
    const failed = await node.run(`MOVE_TIMEOUT=4 ${command}`);
    expect(failed).toMatchObject({ code: 1, stderr: expect.stringContaining("is as it was") });
    expect(await settings()).toBe(before);
    await node.reportedReady();
  });

  it("stays Ready through a CA rotation, which waits until it is moved", async () => {
    await eventually(async () => expect(await nodes()).toMatchObject([{ ready: true }]));
    const [since, pod] = [await readySince(), await podIdentity()];
    await bed.platform.api.clusters.rotate.mutate({ ...ref, target: "ca", confirm: true });
    await eventually(async () => expect(await hold()).toContain("Node a still depends on the old CA"), slowly);
    await nextHeartbeat();
    expect(await nodes()).toMatchObject([{ ready: true, problems: [], dependsOn: { formerAuthority: true } }]);
    expect(await readySince()).toBe(since);
    expect(await k("logs web")).toBe("started\n");

    const earlyBefore = await earlyReports();
    const sinceMove = await moveNode();
    if ((await earlyReports()) === earlyBefore) expect(sinceMove).toBe(since);
    await eventually(async () => expect((await status()).rotation).toBeNull(), slowly);
    await fetchKubeconfig();
    await nextHeartbeat();
    expect([await readySince(), await podIdentity()]).toEqual([sinceMove, pod]);
    await eventually(async () => expect(await inPod("kubectl auth whoami")).toContain("serviceaccount"), slowly);
    await eventually(() => inPod("nslookup -type=a kubernetes.default.svc.cluster.local"), slowly);
  });

  it("is cut off only by force", async () => {
    await changeHostname(third);
    await eventually(async () => expect(await hold()).toContain(second));
    await printed(`cluster end-grace shop ${second} --force --wait`);
    const ask = "kubectl --kubeconfig=/etc/kubernetes/kubelet.conf --request-timeout=5s get node a";
    expect((await node.run(ask)).code).not.toBe(0);

    await moveNode();
    expect((await node.run(ask)).code).toBe(0);
  });

  it("joins a cluster of the oldest version, by address", async () => {
    const [version] = pins.kubernetes.versions;
    const old = { ...ref, name: "old" };
    await node.close();
    await bed.platform.api.clusters.create.mutate({ ...old, spec: { version } });
    node = await bed.addNode({ name: "b", version });
    await bed.platform.ready(old.name);
    const { command } = await bed.platform.api.clusters.joinTokens.create.mutate(old);
    // Up to 1.30 kubeadm insists on crictl, which Debian 12 does not have.
    await node.join(`${command} --ignore-preflight-errors=FileExisting-crictl`);
    await eventually(async () => {
      const { items } = await bed.platform.api.clusters.nodes.query(old);
      expect(items).toMatchObject([{ name: "b", ready: true, kubeletVersion: `v${version}` }]);
    });
  });
});
