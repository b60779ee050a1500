import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { bootstrapManifests } from "@airfield/controlplane";
import { TenantApi } from "@airfield/k8s";
import { issueCertificate } from "@airfield/pki";
import { eventually, freePort, processesOf } from "@airfield/testkit";
import { answersOk, copyApiServer } from "./bare-api-server.ts";
import { endedWithRun } from "./cleanup.ts";
import { type CpuTimes, cpuOf } from "./cpu.ts";
import type { Bench } from "./platform.ts";
import { timeMs } from "./report.ts";

export interface BareControlPlanes {
  command: string;
  /** Milliseconds from starting `count` API servers at once until all three processes of each are ready. */
  timeBurst(count: number): Promise<{ ms: number; cpu: CpuTimes }>;
}

// Slow, since the probes of many planes would otherwise take CPU from the baseline.
const poll = { intervalMs: 250, timeoutMs: 600_000 };

/** Copies of a running cluster's three processes. As in Airfield, the other two start once their API server is ready. */
export async function copyControlPlane(bench: Bench, clusterId: string): Promise<BareControlPlanes> {
  const server = await copyApiServer(bench, clusterId);
  const { modelDir, filesDir } = server;
  const controllers = (await processesOf(bench.home.dir, clusterId))
    .map(({ declaration }) => declaration)
    .filter(({ command }) => !command.endsWith("kube-apiserver"));
  const [certificate = "", privateKey = ""] = readFileSync(join(filesDir, "cluster-signer.pem"), "utf8").split(
    /(?=-----BEGIN PRIVATE KEY)/,
  );
  const admin = await issueCertificate({
    profile: {
      commonName: "bench",
      organizations: ["system:masters"],
      usages: ["client"],
      names: [],
      lifetimeSeconds: 86_400,
    },
    signer: { certificate, privateKey },
    now: new Date(),
  });
  // Without its role, the controller manager would have nothing to do.
  const bindings = bootstrapManifests().filter((object) =>
    JSON.stringify(object).includes("airfield:controller-manager"),
  );

  function filesFor(port: number): string {
    const dir = `${filesDir}-${port}`;
    cpSync(filesDir, dir, { recursive: true });
    for (const path of readdirSync(dir).flatMap((name) => (name.endsWith(".kubeconfig") ? [join(dir, name)] : []))) {
      writeFileSync(path, readFileSync(path, "utf8").replace(/"https:[^"]+"/, `"https://127.0.0.1:${port}"`));
    }
    return dir;
  }

  async function boot(port: number, dir: string, children: ChildProcess[]): Promise<void> {
    const untilReady = async (child: ChildProcess, own: number, path: string): Promise<void> => {
      children.push(child);
      const end = (): number | string | null => child.exitCode ?? child.signalCode;
      await eventually(async () => end() !== null || (await answersOk(own, path)), poll);
      if (end() !== null) throw new Error(`A bare ${child.spawnfile} ended with ${end()}.`);
    };
    await untilReady(server.start(port), port, "/readyz");
    const api = new TenantApi({
      host: "127.0.0.1",
      port,
      serverName: "kubernetes",
      trustBundle: certificate,
      client: admin,
    });
    await Promise.all(bindings.map((binding) => api.create(binding))).finally(() => api.close());
    const starts = controllers.map(async ({ command, args, env, readiness }) => {
      const own = await freePort();
      const moved = args.map((arg) =>
        arg
          .replace(/^--bind-address=.*/, "--bind-address=127.0.0.1")
          .replace(/^--secure-port=.*/, `--secure-port=${own}`)
          .replace(/^--flex-volume-plugin-dir=.*/, `--flex-volume-plugin-dir=${dir}/flex`)
          .replaceAll(modelDir, dir),
      );
      const path = readiness?.kind === "https" ? readiness.path : "/healthz";
      await untilReady(endedWithRun(spawn(command, moved, { env, stdio: "ignore" })), own, path);
    });
    await Promise.all(starts);
  }

  return {
    command: [server.command, ...controllers.map(({ command, args }) => [command, ...args].join(" "))].join(" ; "),
    async timeBurst(count) {
      const ports = await Promise.all(Array.from({ length: count }, freePort));
      const dirs = ports.map(filesFor);
      const children: ChildProcess[] = [];
      let boots: PromiseSettledResult<void>[] = [];
      // Settled, so that no boot starts a process after the others were ended.
      const ms = await timeMs(async () => {
        boots = await Promise.allSettled(ports.map((port, index) => boot(port, dirs[index] ?? "", children)));
      });
      const cpu = cpuOf(children.map(({ spawnfile, pid = 0 }) => ({ name: basename(spawnfile), pid })));
      await Promise.all(children.map((child) => child.kill("SIGKILL") && once(child, "exit")));
      const failure = boots.find((result) => result.status === "rejected");
      if (failure) throw failure.reason;
      return { ms, cpu };
    },
  };
}
