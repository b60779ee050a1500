import { defineConfig } from "@playwright/test";
import { chromiumLaunchOptions } from "./infra/checks/chromium.ts";

export default defineConfig({
  testDir: "e2e",
  testMatch: "*.spec.ts",
  workers: 1,
  forbidOnly: true,
  timeout: 240_000,
  expect: { timeout: 30_000 },
  reporter: "list",
  use: { launchOptions: chromiumLaunchOptions(), trace: "retain-on-failure", screenshot: "only-on-failure" },
});
