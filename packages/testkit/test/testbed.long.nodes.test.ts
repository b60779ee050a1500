import { readdirSync, readlinkSync, statSync } from "node:fs";
import { kubernetesBinary, pins } from "@airfield/local";
import { afterAll, beforeAll, expect, it } from "vitest";
import { eventually } from "../src/eventually.ts";
import { describeWithNodes, startTestbed, type Testbed, type TestNode } from "../src/nodes/index.ts";

function processesIn(userNamespace: string) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return readlinkSync(`/proc/${pid}/ns/user`) === userNamespace;
    } catch {
      return false;
    }
  });
}

describeWithNodes("a node of the testbed", () => {
  let bed: Testbed;
  let node: TestNode;
  beforeAll(async () => {
    bed = await startTestbed({ worker: false });
    node = await bed.addNode({ name: "a" });
  });
  afterAll(() => bed?.close());

  it("is root only inside, and has a network of its own", async () => {
    expect((await node.run("id -u")).stdout).toBe("0\n");
    expect(statSync(`/proc/${node.pid}`).uid).toBe(100_000);
    expect(readlinkSync(`/proc/${node.pid}/ns/net`)).not.toBe(readlinkSync("/proc/self/ns/net"));
    expect((await node.run("ip route show default")).stdout).toContain(`via ${bed.address}`);
  });

  it("runs an image made of this machine's programs", async () => {
    const name = "example.test/kubectl:1";
    const files = { "/bin/kubectl": kubernetesBinary(pins.kubernetes.default, "kubectl") };
    await node.loadImage({ name, files, entrypoint: ["/bin/kubectl", "version", "--client"] });
    const { stdout, stderr } = await node.run(`ctr --namespace=k8s.io run --rm --cgroup= --cpu-shares=0 ${name} once`);
    expect(stdout, stderr).toContain(`Client Version: v${pins.kubernetes.default}`);
  });

  it("restarts a service", async () => {
    const pid = async () => (await node.run("cat /run/containerd.pid")).stdout;
    const before = await pid();
    expect(await node.run("systemctl restart containerd")).toMatchObject({ code: 0 });
    await eventually(async () => expect(await node.run("ctr version")).toMatchObject({ code: 0 }));
    expect(await pid()).not.toBe(before);
  });

  it("leaves no process once its first is killed", async () => {
    const { pid } = await bed.addNode({ name: "doomed" });
    const namespace = readlinkSync(`/proc/${pid}/ns/user`);
    expect(processesIn(namespace).length).toBeGreaterThan(2);
    process.kill(pid, "SIGKILL");
    await eventually(() => expect(processesIn(namespace)).toEqual([]));
  });
});
