import { createHash } from "node:crypto";
import { createServer } from "node:net";
import { join } from "node:path";
import { AirfieldError, refuseField } from "@airfield/domain";

/** Where one cluster lives on this machine. */
export interface ClusterSite {
  group: string;
  dir: string;
  filesDir: string;
  stateDir: string;
  /** A loopback address of its own, so that no other cluster, home or outgoing connection competes for its ports. */
  host: string;
}

const groupPrefix = "cluster-";
// Above Linux's default ephemeral range, where programs that listen on every address are handed their ports.
const ports = { first: 61_000, count: 4536 };

export function clusterIdOf(group: string): string | undefined {
  return group.startsWith(groupPrefix) ? group.slice(groupPrefix.length) : undefined;
}

export function clusterSite(clustersDir: string, clusterId: string): ClusterSite {
  if (!/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(clusterId)) {
    throw refuseField("clusterId", `${JSON.stringify(clusterId)} is not an id. Use a DNS label in lower case.`);
  }
  const dir = join(clustersDir, clusterId);
  const hash = createHash("sha256").update(dir).digest();
  const octets = [0, 1, 2].map((index) => 1 + (hash.readUInt8(index) % 254));
  return {
    group: groupPrefix + clusterId,
    dir,
    filesDir: join(dir, "files"),
    stateDir: join(dir, "state"),
    host: `127.${octets.join(".")}`,
  };
}

function isFree(host: string, port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy()).once("error", () => resolve(false));
    server.listen({ host, port, exclusive: true }, () => server.close(() => resolve(true)));
  });
}

/** From a random start, so that a port just given up is not met again by a client or route that still knows it. */
export async function freePorts(host: string, count: number, inUse: readonly number[]): Promise<number[]> {
  const start = Math.floor(Math.random() * ports.count);
  const found: number[] = [];
  for (let step = 0; step < ports.count && found.length < count; step += 1) {
    const port = ports.first + ((start + step) % ports.count);
    if (!inUse.includes(port) && (await isFree(host, port))) found.push(port);
  }
  if (found.length === count) return found;
  const message = `No port from ${ports.first} up is free on ${host}. Check that all of 127.0.0.0/8 is loopback.`;
  throw new AirfieldError("unavailable", message);
}
