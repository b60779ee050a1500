import { AirfieldError, hostPort, refuseField } from "@airfield/domain";
import { type Home, portOf, routerLayout } from "../home/home.ts";
import type { ServiceName } from "../home/service-names.ts";
import { canListen, loopback } from "../machine/ports.ts";

export interface Listener {
  service: ServiceName;
  host: string;
  port: number;
  /** The option or setting that chose the port, if one did. */
  chosenBy?: string | undefined;
}

export function listenersOf(home: Home): Listener[] {
  const { address, sharedPort, clusterPorts, internal } = routerLayout(home);
  const own = (service: ServiceName): Listener => ({ service, host: loopback, port: portOf(home, service) });
  const routed = (port: number): Listener => ({ service: "router", host: address, port });
  return [
    own("postgres"),
    own("valkey"),
    own("etcd"),
    own("worker"),
    { service: "etcd", host: loopback, port: portOf(home, "etcdPeer") },
    { service: "router", ...internal },
    ...Array.from({ length: clusterPorts.count }, (_, index) => routed(clusterPorts.first + index)),
    { ...routed(sharedPort), chosenBy: home.settings.AIRFIELD_ROUTER_PORT && "AIRFIELD_ROUTER_PORT" },
    { ...own("web"), chosenBy: home.webPort ? "--port" : undefined },
  ];
}

function unavailable({ service, host, port, chosenBy }: Listener): AirfieldError {
  const cause = port < 1024 ? "is in use, or needs root" : "is in use by another program";
  const problem = `${hostPort(host, port)}, the port of ${service}, ${cause}.`;
  if (chosenBy) return refuseField(chosenBy, `${problem} Choose another.`);
  return new AirfieldError("unavailable", `${problem} Find the program with: ss -ltnp 'sport = :${port}'`);
}

/** Throws unless every service could listen. `held` is what the home's own running services have. */
export async function checkListeners(home: Home, held: Listener[]): Promise<void> {
  const { address } = routerLayout(home);
  if (!(await canListen(address, 0))) {
    throw refuseField("AIRFIELD_ADDRESS", `${address} is not an address of this machine. "ip address" lists them.`);
  }
  const listeners = listenersOf(home);
  for (const listener of listeners) {
    const { service, host, port, chosenBy } = listener;
    const rival = chosenBy && listeners.find((other) => other !== listener && other.port === port);
    if (chosenBy && rival) throw refuseField(chosenBy, `Port ${port} is kept for ${rival.service}. Choose another.`);
    const ours = held.some((other) => other.service === service && other.host === host && other.port === port);
    if (!ours && !(await canListen(host, port))) throw unavailable(listener);
  }
}
