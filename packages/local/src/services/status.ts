import { findHome, type Home, portOf, publicUrl } from "../home/home.ts";
import { connectSupervisor } from "../home/supervision.ts";
import type { ProcessStatus } from "../supervisor/index.ts";
import { type Listener, listenersOf } from "./listeners.ts";
import { type ServiceName, serviceNames } from "./names.ts";

export interface ServiceStatus {
  name: ServiceName;
  running: boolean;
  ready: boolean;
  pid: number | null;
  /** Null until the first `up`. */
  port: number | null;
  restarts: number;
}

export interface PlatformStatus {
  url: string | null;
  home: string;
  services: ServiceStatus[];
}

/** Empty when no supervisor runs. */
export async function serviceProcesses(dir: string): Promise<Map<ServiceName, ProcessStatus | undefined>> {
  const supervisor = connectSupervisor(dir);
  if ((await supervisor.pid()) === undefined) return new Map();
  const groups = await Promise.all(serviceNames.map((name) => supervisor.status(name)));
  return new Map(serviceNames.map((name, index) => [name, groups[index]?.processes[0]]));
}

export async function platformStatus(dir: string): Promise<PlatformStatus> {
  const home = findHome(dir);
  const processes = await serviceProcesses(dir);
  const services = serviceNames.map((name): ServiceStatus => {
    const { pid = null, ready = false, restarts = 0 } = processes.get(name) ?? {};
    return { name, running: pid !== null, ready, pid, port: home ? portOf(home, name) : null, restarts };
  });
  return { url: home ? publicUrl(home) : null, home: dir, services };
}

export async function heldListeners(home: Home): Promise<Listener[]> {
  const processes = await serviceProcesses(home.dir);
  return listenersOf(home).filter(({ service }) => typeof processes.get(service)?.pid === "number");
}
