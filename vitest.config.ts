import { defineConfig } from "vitest/config";

const tests = "{apps/*,packages/*,infra}/test/**";

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "pure",
          include: [`${tests}/*.test.ts`],
          exclude: ["**/*.integration.test.ts"],
          testTimeout: 60_000,
        },
      },
      {
        test: {
          name: "integration",
          include: [`${tests}/*.integration.test.ts`],
          globalSetup: ["packages/testkit/src/global-setup.ts"],
          fileParallelism: false,
          sequence: { groupOrder: 1 },
          testTimeout: 180_000,
          hookTimeout: 180_000,
        },
      },
    ],
  },
});
