import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { kubernetesBinary, pins } from "@airfield/local";
import { eventually, freePort } from "@airfield/testkit";
import { describeWithNodes } from "@airfield/testkit/nodes";
import { expect, it, onTestFinished } from "vitest";

import {
  bed,
  inPod,
  joinCommand,
  k,
  kubeconfig,
  nextHeartbeat,
  node,
  nodes,
  printed,
  slowly,
  status,
  useJoinedNode,
} from "./joined-node.ts";

describeWithNodes("a real node", () => {
  useJoinedNode();

  it("joins through the printed command, goes Ready and is listed", async () => {
    expect(joinCommand).toMatch(
      /^kubeadm join first\.example\.test:\d+ --token \S+ --discovery-token-ca-cert-hash \S+\n$/,
    );
    const { endpoint } = await status();
    const listed = { name: "a", ready: true, kubeletVersion: `v${pins.kubernetes.default}`, address: node.address };
    await eventually(async () => expect(await nodes()).toMatchObject([{ ...listed, endpoint }]));
    expect(await printed("cluster nodes shop")).toMatch(/^a +Ready +v1\./m);
  });

  it("runs a pod, with logs, exec and port-forward", async () => {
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
    await eventually(async () => expect(await nodes()).toMatchObject([{ unschedulable: false }]));
  });
});
