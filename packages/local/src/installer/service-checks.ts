import { errorMessage } from "@airfield/domain";
import { type Home, portOf } from "../home/home.ts";
import { readSecrets } from "../home/secrets.ts";
import { type ServiceName, serviceNames } from "../home/service-names.ts";
import { loopback } from "../machine/ports.ts";
import type { ProcessStatus } from "../supervisor/index.ts";
import { pingEtcd } from "./etcd.ts";
import { broken, examine, type Finding, ok, type Verdict, warning } from "./finding.ts";
import { etcdOf, postgresOf, valkeyOf } from "./instances.ts";
import { pingPostgres } from "./postgres.ts";
import { serviceProcesses, unsupervisedServices } from "./status.ts";
import { pingValkey } from "./valkey.ts";

async function get(port: number, path: string): Promise<void> {
  const { status } = await fetch(`http://${loopback}:${port}${path}`, { signal: AbortSignal.timeout(10_000) });
  if (status !== 200) throw new Error(`${path} answers ${status}.`);
}

const pings: Record<ServiceName, (home: Home) => Promise<void>> = {
  postgres: (home) => pingPostgres(postgresOf(home, readSecrets(home.dir))),
  valkey: (home) => pingValkey(valkeyOf(home, readSecrets(home.dir))),
  etcd: (home) => pingEtcd(etcdOf(home)),
  router: (home) => get(portOf(home, "internal"), "/ping"),
  worker: (home) => get(portOf(home, "worker"), "/readyz"),
  web: (home) => get(portOf(home, "web"), "/readyz"),
};

async function service(home: Home, name: ServiceName, process: ProcessStatus | undefined): Promise<Verdict> {
  const readLog = `Read its log: airfield service logs ${name}`;
  if (!process) return broken("It has never run.", "Run airfield up.");
  if (process.state === "stopped") return broken("It is stopped.", `Run airfield service start ${name}`);
  if (process.crash) {
    return broken([`It ended with ${process.crash.exit}.`, ...process.crash.logLines.slice(-5)].join("\n"), readLog);
  }
  return ping(home, name, (cause) => broken(`It runs, but is not ready. ${cause}`, readLog));
}

function ping(home: Home, name: ServiceName, failed: (cause: string) => Verdict): Promise<Verdict> {
  return pings[name](home).then(
    () => ok(`Answers on port ${portOf(home, name)}`),
    (error: unknown) => failed(errorMessage(error)),
  );
}

/** A port in use proves nothing: it may be the very program that keeps Airfield from starting. */
export async function runsUnsupervised(home: Home): Promise<boolean> {
  const checks = await Promise.allSettled((await unsupervisedServices(home)).map((name) => pings[name](home)));
  return checks.some(({ status }) => status === "fulfilled");
}

async function examineUnsupervised(home: Home): Promise<Finding[]> {
  const remedy = "Run airfield up.";
  const listening = await unsupervisedServices(home);
  if (listening.length === 0) return [{ name: "services", ...warning("Airfield is not running.", remedy) }];
  const verdictOn = (name: ServiceName): Verdict | Promise<Verdict> =>
    listening.includes(name)
      ? ping(home, name, (cause) => warning(`Unknown: its port is in use, but its check fails. ${cause}`, remedy))
      : broken("It is not running.", remedy);
  return [
    {
      name: "supervisor",
      ...broken("It does not answer, so nothing restarts what crashes, and clusters cannot change.", remedy),
    },
    ...(await Promise.all(serviceNames.map((name) => examine(name, () => verdictOn(name))))),
  ];
}

export async function examineServices(home: Home): Promise<Finding[]> {
  const processes = await serviceProcesses(home.dir);
  if (processes.size === 0) return examineUnsupervised(home);
  return Promise.all(serviceNames.map((name) => examine(name, () => service(home, name, processes.get(name)))));
}
