import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { get } from "node:https";
import { join } from "node:path";
import { homePath } from "@airfield/local";
import { eventually, freePort, processesOf } from "@airfield/testkit";
import { endedWithRun } from "./cleanup.ts";
import { type Bench, quickPoll } from "./platform.ts";
import { timeMs } from "./report.ts";

export interface BareApiServer {
  command: string;
  /** The model's files, and the copy of them that it runs with. */
  modelDir: string;
  filesDir: string;
  /** On an empty prefix. */
  start(port: number): ChildProcess;
  /** Milliseconds from starting the process on an empty prefix to its first /readyz. */
  timeFirstBoot(): Promise<number>;
}

export async function answersOk(port: number, path: string): Promise<boolean> {
  const request = get({ host: "127.0.0.1", port, path, rejectUnauthorized: false, agent: false });
  const [response] = (await once(request, "response")) as [IncomingMessage];
  return response.resume().statusCode === 200;
}

/** Takes a running cluster's own command line and files. Only the address, prefix and etcd user differ. */
export async function copyApiServer({ home }: Bench, clusterId: string): Promise<BareApiServer> {
  const [model] = await processesOf(home.dir, clusterId, "kube-apiserver");
  if (model === undefined) throw new Error("The cluster has no API server to copy.");
  const from = join(homePath(home.dir, "clusters"), clusterId, "files");
  const to = join(home.dir, "bare-api-server");
  cpSync(from, to, { recursive: true });
  for (const file of readdirSync(to).map((name) => join(to, name))) {
    writeFileSync(file, readFileSync(file, "utf8").replaceAll(from, to));
  }
  const etcd: Record<string, string> = JSON.parse((await home.cli(["service", "env", "etcd"])).stdout);
  const { command, args, env } = model.declaration;

  function argsFor(port: number): string[] {
    const own: Record<string, string | number | undefined> = {
      "--bind-address": "127.0.0.1",
      "--secure-port": port,
      "--etcd-prefix": `/bare-${randomUUID()}/`,
      "--etcd-certfile": etcd.ETCDCTL_CERT,
      "--etcd-keyfile": etcd.ETCDCTL_KEY,
    };
    return args.map((arg) => {
      const [name = ""] = arg.split("=");
      return name in own ? `${name}=${own[name]}` : arg.replaceAll(from, to);
    });
  }

  const start = (port: number): ChildProcess => endedWithRun(spawn(command, argsFor(port), { env, stdio: "ignore" }));
  return {
    modelDir: from,
    filesDir: to,
    start,
    command: [command, ...argsFor(6443)].join(" "),
    async timeFirstBoot() {
      const port = await freePort();
      const server = start(port);
      const exited = once(server, "exit");
      try {
        return await timeMs(() => eventually(() => answersOk(port, "/readyz"), quickPoll));
      } finally {
        server.kill("SIGKILL");
        await exited;
      }
    },
  };
}
