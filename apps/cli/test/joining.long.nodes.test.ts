import { pins } from "@airfield/local";
import { eventually, kubectl } from "@airfield/testkit";
import { busyboxImage, describeWithNodes } from "@airfield/testkit/nodes";
import { expect, it, onTestFinished } from "vitest";

import {
  bed,
  cli,
  fetchKubeconfig,
  hostnames,
  inPod,
  k,
  kubeconfig,
  nextHeartbeat,
  node,
  nodes,
  printed,
  ref,
  slowly,
  status,
  useJoinedNode,
} from "./joined-node.ts";

const hold = async () => (await status()).conditions.find(({ type }) => type === "NodesMoved")?.message;
const containerOf = (pod) => k(`get pod ${pod} -o jsonpath={.status.containerStatuses[0].containerID}`);
const readySince = () => k("get node a -o", "jsonpath={.status.conditions[?(@.status=='True')].lastTransitionTime}");

async function runPod(name) {
  await eventually(() => k(`run ${name} --image=${busyboxImage.name} --command -- sleep 3600`));
  await k(`wait pod/${name} --for=condition=Ready --timeout=100s`);
}

/** How often a restarted kubelet said NotReady only because its start-up checks had not run yet, as upstream's does. */
async function earlyReports() {
  const causes = "pleg has yet to be successful|may not have completed yet|CSINode is not yet initialized";
  return (await node.run(`grep -cE 'Node became not ready.*(${causes})' /var/log/kubelet.log`)).stdout;
}

async function changeHostname() {
  const former = (await bed.platform.api.clusters.get.query(ref)).spec.endpoint.hostname;
  const next = hostnames[hostnames.indexOf(former) + 1];
  await printed(`cluster update shop --hostname ${next} --wait --timeout 3m`);
  return { former, next };
}

async function moveNode() {
  expect(await node.run(await printed("cluster move-command shop"))).toMatchObject({ code: 0 });
  return node.reportedReady();
}

describeWithNodes("a real node, while its cluster changes", () => {
  useJoinedNode();

  it("keeps its former hostname alive until it is moved", async () => {
    const { former, next } = await changeHostname();
    await eventually(async () => expect(await hold()).toContain(`Node a still depends on ${former}`));
    const refused = await cli(`cluster end-grace shop ${former}`);
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("airfield cluster move-command shop") });
    expect((await node.run("kubectl --kubeconfig=/etc/kubernetes/kubelet.conf get node a")).code).toBe(0);

    await moveNode();
    await eventually(async () => expect((await status()).formerHostnames).toEqual([]));
    await eventually(async () => expect(await hold()).toBeUndefined());
    expect((await node.run("cat /etc/kubernetes/kubelet.conf")).stdout).toContain(next);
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
    const [since, pod] = [await readySince(), await containerOf("web")];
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
    expect([await readySince(), await containerOf("web")]).toEqual([sinceMove, pod]);
    await eventually(async () => expect(await inPod("kubectl auth whoami")).toContain("serviceaccount"), slowly);
    await eventually(() => inPod("nslookup -type=a kubernetes.default.svc.cluster.local"), slowly);
  });

  it("is cut off only by force", async () => {
    const { former } = await changeHostname();
    await eventually(async () => expect(await hold()).toContain(former));
    await printed(`cluster end-grace shop ${former} --force --wait`);
    const ask = "kubectl --kubeconfig=/etc/kubernetes/kubelet.conf --request-timeout=5s get node a";
    expect((await node.run(ask)).code).not.toBe(0);

    await moveNode();
    expect((await node.run(ask)).code).toBe(0);
    await eventually(async () => expect(await hold()).toBeUndefined());
  });

  it("carries on through a restore: it keeps a pod running, and runs one that was deleted and is back", async () => {
    await k("create secret generic password --from-literal=word=hunter2");
    await Promise.all(["steady", "wrecked"].map(runPod));
    const container = await containerOf("steady");
    const { id } = JSON.parse(await printed("backup create shop --wait -o json"));
    await k("delete secret password");
    await k("delete pod wrecked --grace-period=1");

    await printed(`backup restore shop ${id} --yes --wait --timeout 2m`);
    expect(atob(await k("get secret password -o jsonpath={.data.word}"))).toBe("hunter2");
    await eventually(async () => expect(await k("exec wrecked -- hostname")).toBe("wrecked\n"), slowly);
    await runPod("fresh");
    expect(await k("exec steady -- hostname")).toBe("steady\n");
    expect(await containerOf("steady")).toBe(container);
    await eventually(async () => {
      expect(await nodes()).toMatchObject([{ name: "a", ready: true }]);
    });
  });

  it("joins a cluster of the oldest version, by address", async () => {
    const [version] = pins.kubernetes.versions;
    const old = { ...ref, name: "old" };
    await bed.platform.api.clusters.create.mutate({
      ...old,
      spec: { version, network: { podCidrs: ["10.245.0.0/16"] } },
    });
    const oldNode = await bed.addNode({ name: "b", version });
    onTestFinished(() => oldNode.close());
    await bed.platform.ready(old.name);
    const { command } = await bed.platform.api.clusters.joinTokens.create.mutate(old);
    // Up to 1.30 kubeadm insists on crictl, which Debian 12 does not have.
    await oldNode.join(`${command} --ignore-preflight-errors=FileExisting-crictl`);
    await eventually(async () => {
      const { items } = await bed.platform.api.clusters.nodes.query(old);
      expect(items).toMatchObject([{ name: "b", ready: true, kubeletVersion: `v${version}` }]);
    });
  });
});
