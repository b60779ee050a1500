import { hostPort, type RuntimeCapacity } from "@airfield/domain";
import { stringify } from "yaml";
import type { Probe } from "../supervisor/index.ts";

export interface RouterLayout extends RuntimeCapacity {
  /** Traefik watches this folder, which must exist when it starts. */
  routesDir: string;
}

export const sharedEntryPoint = "shared";
export const internalEntryPoint = "internal";

export function clusterEntryPoint(port: number): string {
  return `port-${port}`;
}

function entryPoint(host: string, port: number): object {
  return {
    address: hostPort(host, port),
    transport: {
      // Traefik lifts the read timeout once a connection is passed through, so it only ends clients that send nothing.
      respondingTimeouts: { readTimeout: "30s", writeTimeout: "0s" },
      // Watches never end by themselves, so waiting for them would only delay a stop.
      lifeCycle: { graceTimeOut: "500ms" },
    },
  };
}

/** The text of Traefik's `--configFile`. Entry points cannot be added while it runs, so all are there from the start. */
export function routerStaticConfig(layout: RouterLayout): string {
  const host = layout.address;
  const ports = Array.from({ length: layout.clusterPorts.count }, (_, index) => layout.clusterPorts.first + index);
  return stringify({
    global: { checkNewVersion: false, sendAnonymousUsage: false },
    log: { level: "WARN", noColor: true },
    ping: { entryPoint: internalEntryPoint },
    providers: { providersThrottleDuration: "50ms", file: { directory: layout.routesDir, watch: true } },
    entryPoints: {
      [internalEntryPoint]: entryPoint(layout.internal.host, layout.internal.port),
      [sharedEntryPoint]: entryPoint(host, layout.sharedPort),
      ...Object.fromEntries(ports.map((port) => [clusterEntryPoint(port), entryPoint(host, port)])),
    },
  });
}

export function routerReadiness({ internal }: RouterLayout): Probe {
  return { kind: "http", ...internal, path: "/ping" };
}
