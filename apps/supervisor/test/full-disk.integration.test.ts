import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, openSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { idle, program, startSupervisor, until } from "./harness.ts";

it("does not blame a process that it could not put on record, and starts it once it can", async () => {
  const { dir, client, processOf, ready } = await startSupervisor();
  const obstacle = join(dir, "groups/tenant/.activity.json.draft");
  mkdirSync(obstacle, { recursive: true });
  await client.declare({ name: "tenant", processes: [idle("main")] });
  await until(async () => expect((await processOf("tenant")).restarts).toBeGreaterThan(2));
  expect(await processOf("tenant")).toMatchObject({
    cannotStart: false,
    crash: { exit: expect.stringContaining("disk") },
  });
  rmdirSync(obstacle);
  await ready("tenant");
});

it("outlives a disk that takes neither its log nor its records, and resumes a group once there is room", async () => {
  const { dir, client, ready } = await startSupervisor();
  await client.declare({ name: "tenant", processes: [idle("main")], resumeAfter: [] });
  await ready("tenant");
  await client.shutdown();

  const obstacle = join(dir, "groups/tenant/.group.json.draft");
  mkdirSync(obstacle);
  const full = openSync("/dev/full", "w");
  const supervisor = spawn(process.execPath, [program, dir], { stdio: ["ignore", full, full] });
  const exited = once(supervisor, "exit");
  // The harness would otherwise take a supervisor that is on its way out for one that runs.
  onTestFinished(async () => {
    supervisor.kill();
    await exited;
  });
  await until(async () => expect(supervisor.exitCode ?? (await client.pid())).toBeDefined());
  expect(await client.status("tenant")).toMatchObject({ stopped: true });

  rmdirSync(obstacle);
  await until(async () => expect((await client.status("tenant")).stopped).toBe(false));
  await ready("tenant");
  expect(await client.pid()).toBe(supervisor.pid);
});
