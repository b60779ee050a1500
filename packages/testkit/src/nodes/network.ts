import { readFileSync, readlinkSync } from "node:fs";
import { runChecked } from "@airfield/local";

const bridge = "testbed";

/** In a range set aside for documentation. Host 1 is Airfield. */
export function addressOf(host: number): string {
  return `192.0.2.${host}`;
}

export function hasOwnNetwork(): boolean {
  return readlinkSync("/proc/self/ns/net") !== readlinkSync(`/proc/${process.ppid}/ns/net`);
}

export async function ip(...commands: string[]): Promise<void> {
  // Otherwise this would configure the machine's network.
  if (!hasOwnNetwork()) {
    throw new Error("The testbed needs a network namespace of its own. Only files named *.nodes.test.ts have one.");
  }
  await runChecked("set up the testbed's network", "/sbin/ip", ["-batch", "-"], { stdin: `${commands.join("\n")}\n` });
}

export async function createNetwork(): Promise<void> {
  if (readFileSync("/proc/self/net/dev", "utf8").includes(`${bridge}:`)) {
    throw new Error("A testbed is running already. Close it first.");
  }
  await ip(
    "link set lo up",
    // Left to itself a bridge changes its hardware address as nodes come and go.
    `link add ${bridge} address 02:00:00:00:00:01 type bridge`,
    `address add ${addressOf(1)}/24 dev ${bridge}`,
    `link set ${bridge} up`,
  );
}

export function removeNetwork(): Promise<void> {
  return ip(`link delete ${bridge}`);
}

/** Gives the network namespace of `pid` an `eth0` on the bridge. */
export function plugIn(pid: number, host: number): Promise<void> {
  return ip(`link add node${host} type veth peer name eth0 netns ${pid}`, `link set node${host} master ${bridge} up`);
}
