import { errorMessage } from "@airfield/domain";
import { type Home, portOf } from "../home/home.ts";
import { readSecrets } from "../home/secrets.ts";
import type { ProcessStatus } from "../supervisor/index.ts";
import { pingEtcd } from "./etcd.ts";
import { broken, examine, type Finding, ok, type Verdict, warning } from "./finding.ts";
import { etcdOf, postgresOf, valkeyOf } from "./instances.ts";
import { type ServiceName, serviceNames } from "./names.ts";
import { pingPostgres } from "./postgres.ts";
import { loopback } from "./program.ts";
import { serviceProcesses } from "./status.ts";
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
  try {
    await pings[name](home);
    return ok(`Answers on port ${portOf(home, name)}`);
  } catch (error) {
    return broken(`It runs, but is not ready. ${errorMessage(error)}`, readLog);
  }
}

export async function examineServices(home: Home): Promise<Finding[]> {
  const processes = await serviceProcesses(home.dir);
  if (processes.size === 0) return [{ name: "services", ...warning("Airfield is not running.", "Run airfield up.") }];
  return Promise.all(serviceNames.map((name) => examine(name, () => service(home, name, processes.get(name)))));
}
