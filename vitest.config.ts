import { defineConfig } from "vitest/config";
import { ownNetworkPool } from "./packages/testkit/src/nodes/pool.ts";

const tests = "{apps/*,packages/*,infra}/test/**";

// The summary of failures has only their messages, so these must show the values.
const chaiConfig = { truncateThreshold: 400 };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "pure",
          chaiConfig,
          include: [`${tests}/*.test.ts`],
          exclude: ["**/*.{integration,nodes}.test.ts"],
          testTimeout: 60_000,
        },
      },
      {
        test: {
          name: "integration",
          chaiConfig,
          include: [`${tests}/*.integration.test.ts`],
          globalSetup: ["packages/testkit/src/global-setup.ts"],
          maxWorkers: 2,
          sequence: { groupOrder: 1 },
          testTimeout: 400_000,
          hookTimeout: 400_000,
        },
      },
      {
        test: {
          name: "nodes",
          chaiConfig,
          include: [`${tests}/*.nodes.test.ts`],
          globalSetup: ["packages/testkit/src/nodes/global-setup.ts"],
          pool: ownNetworkPool,
          maxWorkers: 2,
          sequence: { groupOrder: 2 },
          testTimeout: 300_000,
          hookTimeout: 300_000,
        },
      },
    ],
  },
});
