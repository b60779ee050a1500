import { findHome, type Home, portOf, publicUrl } from "../home/home.ts";
import { type ServiceName, serviceNames } from "../home/service-names.ts";
import { connectSupervisor } from "../home/supervision.ts";
import { acceptsConnections } from "../machine/ports.ts";
import type { ProcessStatus } from "../supervisor/index.ts";
import { type Listener, listenersOf } from "./listeners.ts";

export interface ServiceStatus {
  name: ServiceName;
  /** Null, as are `ready` and `restarts`, when no supervisor answers but the service's port is in use. */
  running: boolean | null;
  ready: boolean | null;
  pid: number | null;
  /** Null until the first `up`. */
  port: number | null;
  restarts: number | null;
}

export interface PlatformStatus {
  url: string | null;
  home: string;
  services: ServiceStatus[];
}

/** Empty when no supervisor answers. */
export async function serviceProcesses(dir: string): Promise<Map<ServiceName, ProcessStatus | undefined>> {
  const supervisor = connectSupervisor(dir);
  if ((await supervisor.pid()) === undefined) return new Map();
  const groups = await Promise.all(serviceNames.map((name) => supervisor.status(name)));
  return new Map(serviceNames.map((name, index) => [name, groups[index]?.processes[0]]));
}

/** Those that may have outlived their supervisor: none answers, and something listens on their port. */
export async function unsupervisedServices(home: Home): Promise<ServiceName[]> {
  if ((await connectSupervisor(home.dir).pid()) !== undefined) return [];
  return listeningServices(home);
}

async function listeningServices(home: Home): Promise<ServiceName[]> {
  const listeners = listenersOf(home);
  const inUse = await Promise.all(
    serviceNames.map((name) => {
      const first = listeners.find(({ service }) => service === name);
      return first !== undefined && acceptsConnections(first.host, first.port);
    }),
  );
  return serviceNames.filter((_, index) => inUse[index]);
}

export async function platformStatus(dir: string): Promise<PlatformStatus> {
  const home = findHome(dir);
  const processes = await serviceProcesses(dir);
  const unknown = home && processes.size === 0 ? await listeningServices(home) : [];
  const services = serviceNames.map((name): ServiceStatus => {
    const port = home ? portOf(home, name) : null;
    if (unknown.includes(name)) return { name, running: null, ready: null, pid: null, port, restarts: null };
    const { pid = null, ready = false, restarts = 0 } = processes.get(name) ?? {};
    return { name, running: pid !== null, ready, pid, port, restarts };
  });
  return { url: home ? publicUrl(home) : null, home: dir, services };
}

export async function heldListeners(home: Home): Promise<Listener[]> {
  const processes = await serviceProcesses(home.dir);
  return listenersOf(home).filter(({ service }) => typeof processes.get(service)?.pid === "number");
}
