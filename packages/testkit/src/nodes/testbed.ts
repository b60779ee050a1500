import { writeFileSync } from "node:fs";
import startSharedServices from "../global-setup.ts";
import { type PlatformOptions, startPlatform, type TestPlatform } from "../platform/index.ts";
import { addressOf, createNetwork, removeNetwork } from "./network.ts";
import { type NodeOptions, TestNode } from "./node.ts";

export interface Testbed {
  platform: TestPlatform;
  /** Where nodes reach Airfield. */
  address: string;
  addNode(options: NodeOptions): Promise<TestNode>;
  close(): Promise<void>;
}

/** An Airfield with its own Postgres and Valkey on a private bridge, to which nodes can be added. */
export async function startTestbed(options: PlatformOptions = {}): Promise<Testbed> {
  await createNetwork();
  // This setting belongs to the namespace, which createNetwork has checked to be the test's own.
  writeFileSync("/proc/sys/net/ipv4/ip_forward", "1");
  const stopServices = await startSharedServices();
  const address = options.address ?? addressOf(1);
  const platform = await startPlatform({ ...options, address }).catch(async (error: unknown) => {
    await stopServices();
    throw error;
  });
  const nodes: Promise<TestNode>[] = [];
  return {
    platform,
    address,
    addNode(nodeOptions) {
      const node = TestNode.start(nodeOptions, 10 + nodes.length);
      nodes.push(node);
      return node;
    },
    async close() {
      await Promise.allSettled(nodes.map(async (node) => (await node).close()));
      await platform.close();
      await stopServices();
      await removeNetwork();
    },
  };
}
