import { AirfieldError } from "@airfield/domain";
import { z } from "zod";
import { readJsonIfPresent, writePrivateJson } from "../machine/files.ts";
import { loopback } from "../machine/ports.ts";
import type { RouterLayout } from "../router/index.ts";
import { homePath } from "./layout.ts";
import { clusterPortCount, portOffsets } from "./ports.ts";
import { readHomeSettings } from "./settings.ts";

const homeConfig = z.object({
  firstPort: z.number().int(),
  /** Set by `up --port`. */
  webPort: z.number().int().optional(),
  settings: z.record(z.string(), z.string()),
});

export type Home = z.infer<typeof homeConfig> & { dir: string };

export function findHome(dir: string): Home | undefined {
  const config = readJsonIfPresent(homePath(dir, "config"), homeConfig);
  return config && { ...config, dir };
}

export function openHome(dir: string): Home {
  const home = findHome(dir);
  if (home) return home;
  throw new AirfieldError("unavailable", `${dir} is not an Airfield home yet. Run airfield up, or set AIRFIELD_HOME.`);
}

export function saveHome({ dir, firstPort, webPort, settings }: Home): void {
  writePrivateJson(homePath(dir, "config"), { firstPort, webPort, settings });
}

export function portOf(home: Home, name: keyof typeof portOffsets): number {
  if (name === "web" && home.webPort) return home.webPort;
  const chosen = name === "router" ? readHomeSettings(home.settings).AIRFIELD_ROUTER_PORT : undefined;
  return chosen ?? home.firstPort + portOffsets[name];
}

export function localUrl(home: Home): string {
  return `http://${loopback}:${portOf(home, "web")}`;
}

export function publicUrl(home: Home): string {
  return readHomeSettings(home.settings).AIRFIELD_PUBLIC_URL ?? localUrl(home);
}

export function routerLayout(home: Home): RouterLayout {
  return {
    address: readHomeSettings(home.settings).AIRFIELD_ADDRESS ?? loopback,
    sharedPort: portOf(home, "router"),
    clusterPorts: { first: portOf(home, "clusters"), count: clusterPortCount },
    internal: { host: loopback, port: portOf(home, "internal") },
    routesDir: homePath(home.dir, "routes"),
  };
}
