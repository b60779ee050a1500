import { defineConfig } from "@playwright/test";
import { chromiumLaunchOptions } from "./infra/checks/chromium.ts";

// Playwright sets FORCE_COLOR, and with both set every Node process that a test starts prints a warning.
delete process.env.NO_COLOR;

const long = "*.long.spec.ts";

export default defineConfig({
  testDir: "e2e",
  projects: [
    { name: "e2e", testMatch: "*.spec.ts", testIgnore: long },
    { name: "long-e2e", testMatch: long },
  ],
  workers: 1,
  forbidOnly: true,
  timeout: 240_000,
  expect: { timeout: 30_000 },
  reporter: "list",
  use: { launchOptions: chromiumLaunchOptions(), trace: "retain-on-failure", screenshot: "only-on-failure" },
});
