import { spawn } from "node:child_process";
import { mkdirSync, openSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { idle, program, startSupervisor, until } from "./harness.ts";

it("outlives a disk that takes neither its log nor its records, and resumes a group once there is room", async () => {
  const { dir, client, ready } = await startSupervisor();
  await client.declare({ name: "tenant", processes: [idle("main")], resumeAfter: [] });
  await ready("tenant");
  await client.shutdown();

  const obstacle = join(dir, "groups/tenant/.group.json.draft");
  mkdirSync(obstacle);
  const full = openSync("/dev/full", "w");
  const supervisor = spawn(process.execPath, [program, dir], { stdio: ["ignore", full, full] });
  onTestFinished(() => void supervisor.kill());
  await until(async () => expect(supervisor.exitCode ?? (await client.pid())).toBeDefined());
  expect(await client.status("tenant")).toMatchObject({ stopped: true });

  rmdirSync(obstacle);
  await until(async () => expect((await client.status("tenant")).stopped).toBe(false));
  await ready("tenant");
  expect(await client.pid()).toBe(supervisor.pid);
});
