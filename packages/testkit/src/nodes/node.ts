import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { errorMessage } from "@airfield/domain";
import { kubernetesBinary, pins, type RunResult, runProgram } from "@airfield/local";
import { eventually } from "../eventually.ts";
import { removeFolder, scratchFolder } from "../scratch.ts";
import { asNobodyInNewUserNamespace, idMap } from "./confinement.ts";
import { busyboxImage, type Image, writeImageArchive } from "./images.ts";
import { addressOf, ip, plugIn } from "./network.ts";
import { bridgeNetwork, prepareNodeFolder } from "./node-folder.ts";
import { toolsDir } from "./tools.ts";

export interface NodeOptions {
  name: string;
  /** Of kubelet and kubeadm. */
  version?: string;
  images?: Image[];
  /** Names that lead to Airfield from this node. */
  hostnames?: string[];
}

const env = { PATH: "/opt/kubernetes:/usr/bin:/usr/sbin", HOME: "/root" };

/** A machine with containerd, kubelet and kubeadm, all in an unprivileged user namespace. */
export class TestNode {
  readonly name: string;
  readonly address: string;
  /** The node's process 1, as this machine numbers it. Killing it ends everything in the node. */
  pid = 0;
  private readonly dir = scratchFolder("node");
  private running: { child: ChildProcessWithoutNullStreams; ended: Promise<unknown> } | undefined;
  private output = "";

  private constructor(name: string, address: string) {
    this.name = name;
    this.address = address;
  }

  static async start(options: NodeOptions, host: number): Promise<TestNode> {
    const node = new TestNode(options.name, addressOf(host));
    try {
      await node.boot(options, host);
      for (const image of [busyboxImage, ...(options.images ?? [])]) await node.loadImage(image);
      return node;
    } catch (error) {
      const logs = node.logs();
      await node.close();
      throw new Error(`Node ${options.name} did not start. ${errorMessage(error)}\n${logs}`);
    }
  }

  /** Runs shell text as the node's root. */
  run(command: string, stdin?: string): Promise<RunResult> {
    const enter = [`--target=${this.pid}`, "--user", "--mount", "--net", "--pid", "--uts", "--ipc", "--cgroup"];
    return runProgram("/usr/bin/nsenter", [...enter, "/bin/bash", "-c", command], { env, stdin, timeout: 150_000 });
  }

  /** Runs a join command, then gives the node a pod network. */
  async join(command: string): Promise<void> {
    await this.runChecked(command);
    const read = this.readOwnObject(".spec.podCIDR");
    const podCidr = await eventually(
      async () => (await this.runChecked(read)) || Promise.reject(new Error(`${this.name} got no pod range.`)),
      { intervalMs: 500 },
    );
    // Written in place: containerd does not notice a file that is moved in.
    await this.runChecked("cat >/etc/cni/net.d/pods.conflist", bridgeNetwork(podCidr));
    await ip(`route replace ${podCidr} via ${this.address}`);
  }

  /**
   * Waits until the running kubelet has itself reported Ready, and says since when the node is. A restarted kubelet may
   * renew its lease before its first report, and that report may be NotReady, which then stands for ten seconds.
   */
  async reportedReady(): Promise<string> {
    const startedAt = Number(await this.runChecked("stat --format=%Y /run/kubelet.pid")) * 1000;
    const read = this.readOwnObject('.status.conditions[?(@.type=="Ready")]');
    return eventually(
      async () => {
        const report = await this.runChecked(read);
        const { status, lastHeartbeatTime, lastTransitionTime } = JSON.parse(report);
        if (status === "True" && Date.parse(lastHeartbeatTime) >= startedAt) return String(lastTransitionTime);
        throw new Error(`The kubelet of ${this.name} has not reported Ready since it started: ${report}`);
      },
      { intervalMs: 500 },
    );
  }

  async loadImage(image: Image): Promise<void> {
    const archive = join(this.dir, "root/tmp/image.tar");
    await writeImageArchive(image, archive);
    await this.runChecked("ctr --namespace=k8s.io images import /tmp/image.tar").finally(() => rmSync(archive));
  }

  /** The last lines of what the node's services wrote. */
  logs(): string {
    const tails = ["containerd", "kubelet"].map((unit) => {
      const path = join(this.dir, `root/var/log/${unit}.log`);
      const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n") : [];
      return `== ${unit}\n${lines.slice(-25).join("\n")}`;
    });
    return [this.output, ...tails].join("\n");
  }

  async close(): Promise<void> {
    // Process 1 ends with its input, so a node also goes when the test is killed.
    this.running?.child.stdin.end();
    await this.running?.ended;
    removeFolder(this.dir);
  }

  private readOwnObject(path: string): string {
    return `kubectl --kubeconfig=/etc/kubernetes/kubelet.conf get node ${this.name} -o 'jsonpath={${path}}'`;
  }

  private async runChecked(command: string, stdin?: string): Promise<string> {
    const { code, stdout, stderr } = await this.run(command, stdin);
    if (code === 0) return stdout;
    throw new Error(`A command failed on node ${this.name}:\n${stdout}${stderr}\n${this.logs()}`);
  }

  private async boot({ version = pins.kubernetes.default, hostnames = [] }: NodeOptions, host: number): Promise<void> {
    await prepareNodeFolder(this.dir, `${this.address} ${this.name}`, hostnames);
    // The shell says when the namespaces exist, and goes on once they have their ids and their link.
    const pause = ["--net", "sh", "-c", 'echo && read -r _ && exec "$@"', "sh"];
    const isolate = ["unshare", "--pid", "--mount", "--uts", "--ipc", "--cgroup", "--fork", "--kill-child"];
    const init = ["./init.sh", this.name, this.address, addressOf(1), toolsDir, kubernetesBinary(version, ".")];
    const args = [...asNobodyInNewUserNamespace, ...pause, ...isolate, ...init];
    const child = spawn("setpriv", args, { cwd: this.dir, env });
    this.running = { child, ended: once(child, "close") };
    child.stdin.on("error", () => {});
    child.stderr.on("data", (text) => {
      this.output += text;
    });
    await once(child.stdout, "data", { signal: AbortSignal.timeout(30_000) });
    const pid = Number(child.pid);
    for (const map of ["uid_map", "gid_map"]) writeFileSync(`/proc/${pid}/${map}`, idMap);
    await plugIn(pid, host);
    child.stdin.write("\n");
    await eventually(() => child.exitCode !== null || existsSync(join(this.dir, "root/var/log/containerd.log")));
    if (child.exitCode !== null) throw new Error("Its first process ended.");
    this.pid = Number(readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8"));
    await eventually(() => this.runChecked("ctr version"));
  }
}
