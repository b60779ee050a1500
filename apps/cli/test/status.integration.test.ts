import { down } from "@airfield/local";
import { eventually, startRuntime } from "@airfield/testkit";
import { expect, it, onTestFinished } from "vitest";
import { runCli } from "./run-cli.ts";

it("calls a service that outlived its supervisor unknown, and one that was stopped not running", async () => {
  const { home, supervisor, close } = await startRuntime();
  onTestFinished(close);
  const cli = async (...args) => (await runCli(args, { AIRFIELD_HOME: home, PATH: process.env.PATH })).stdout;
  const named = (entries) => Object.fromEntries(entries.map((entry) => [entry.name, entry]));
  process.kill(await supervisor.pid(), "SIGTERM");
  await eventually(async () => (await supervisor.pid()) === undefined);

  expect(await cli("status")).toMatch(/postgres +not running.*router +unknown.*supervisor does not answer/s);
  const { services } = JSON.parse(await cli("status", "-o", "json"));
  expect(named(services).router).toMatchObject({ running: null, ready: null, restarts: null });
  const { checks } = JSON.parse(await cli("doctor", "-o", "json"));
  expect(named(checks)).toMatchObject({
    supervisor: { status: "broken", remedy: "Run airfield up." },
    router: { status: "ok" },
    postgres: { status: "broken", detail: "It is not running." },
    ports: { status: "warning", detail: expect.stringContaining("Unknown") },
  });

  await down(home, () => {});
  const stopped = await cli("status");
  expect(stopped).toMatch(/router +not running/);
  expect(stopped).not.toContain("supervisor");
});
