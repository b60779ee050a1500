import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { processDeclaration } from "@airfield/local/supervisor";
import { expect, it, onTestFinished } from "vitest";
import { fileExists, idle, isAlive, program, shell, startSupervisor, until } from "./harness.ts";

function editRecord(path, edit) {
  const record = JSON.parse(readFileSync(path, "utf8"));
  edit(record);
  writeFileSync(path, JSON.stringify(record));
}

it("comes back by itself when killed, adopts its processes, and restarts one that dies later", async () => {
  const { client, ready, processOf, kill } = await startSupervisor();
  await client.declare({ name: "g", processes: [idle("main")] });
  const { pid } = await ready("g");
  await kill({ revived: true });
  await until(async () => expect(await processOf("g")).toMatchObject({ pid, ready: true, restarts: 0 }));
  process.kill(pid, "SIGKILL");
  await until(async () => expect(await processOf("g")).toMatchObject({ ready: true, restarts: 1 }));
});

it("hands on to the next supervisor when a process was ready", async () => {
  const { client, ready, ensure, root } = await startSupervisor();
  await client.declare({ name: "g", processes: [idle("main", { readiness: fileExists(root) })] });
  await ready("g");
  const [{ from }] = await client.readySpans("g");
  const stoppedAt = Date.now();
  await client.shutdown();
  await ensure();
  const [span, ...others] = await client.readySpans("g");
  expect([span.process, span.from, span.to >= stoppedAt, others]).toEqual(["main", from, true, []]);
});

it("ends the children of a process that died while no supervisor ran", async () => {
  const { client, ready, kill, ensure } = await startSupervisor();
  await client.declare({ name: "g", processes: [shell("main", "sleep 600 & echo $!; wait")] });
  const { pid } = await ready("g");
  await until(async () => expect(await client.tail("g", "main", 1)).toHaveLength(1));
  const child = Number(await client.tail("g", "main", 1));
  await kill();
  process.kill(pid, "SIGKILL");
  await until(() => expect(isAlive(pid)).toBe(false));
  await ensure();
  expect((await ready("g")).restarts).toBe(1);
  await until(() => expect(isAlive(child)).toBe(false));
});

it.each(["startTime", "bootId"])("leaves alone a process with the recorded id but another %s", async (field) => {
  const { client, dir, ready, kill, ensure } = await startSupervisor();
  await client.declare({ name: "g", processes: [idle("main")] });
  const { pid: stranger, logPath } = await ready("g");
  onTestFinished(() => void process.kill(stranger, "SIGKILL"));
  await kill();
  rmSync(logPath);
  editRecord(join(dir, "groups/g/activity.json"), ({ processes }) => {
    processes[0].run.identity[field] = "1";
  });
  await ensure();
  expect((await ready("g")).pid).not.toBe(stranger);
  await client.stop("g");
  expect(isAlive(stranger)).toBe(true);
});

it("treats a reboot as a shutdown", async () => {
  const { client, dir, ready, processOf, kill, ensure } = await startSupervisor();
  await client.declare({ name: "store", processes: [idle("main")] });
  await client.declare({ name: "tenant", processes: [idle("main")], resumeAfter: ["store"] });
  const pids = [(await ready("store")).pid, (await ready("tenant")).pid];
  await kill();
  for (const pid of pids) process.kill(pid, "SIGKILL");
  for (const group of ["store", "tenant"]) {
    editRecord(join(dir, "groups", group, "group.json"), (record) => Object.assign(record, { bootId: "earlier" }));
    writeFileSync(join(dir, "groups", group, "activity.json"), "");
  }
  await ensure();
  expect([(await processOf("store")).state, (await processOf("tenant")).state]).toEqual(["stopped", "stopped"]);
  await client.start("store");
  expect((await ready("tenant")).restarts).toBe(0);
});

it("never runs a command when the supervisor dies before recording its process", async () => {
  const { root } = await startSupervisor();
  const declaration = processDeclaration.parse(shell("main", "touch ran; exec sleep 600", { cwd: root }));
  const script = `
    const { spawnGated } = await import(${JSON.stringify(join(program, "../gated-spawn.ts"))});
    const { identity } = await spawnGated(${JSON.stringify(declaration)}, ${JSON.stringify(join(root, "log"))});
    process.stdout.write(String(identity.pid), () => process.kill(process.pid, "SIGKILL"));`;
  const parent = spawn(process.execPath, ["--input-type=module", "-e", script]);
  const [pid] = await once(parent.stdout, "data");
  await until(() => expect(isAlive(Number(pid))).toBe(false));
  expect(existsSync(join(root, "ran"))).toBe(false);
});

it("runs one supervisor however many are started at once", async () => {
  const { client, dir, kill, ensure } = await startSupervisor();
  await kill();
  const pids = await Promise.all([ensure(), ensure(), ensure()].map(async (each) => (await each).pid()));
  const [code] = await once(spawn(process.execPath, [program, dir]), "exit");
  expect(code).toBe(0);
  expect(new Set([...pids, await client.pid()]).size).toBe(1);
});

it("kills its processes and exits once its folder is deleted", async () => {
  const { client, dir, ready } = await startSupervisor();
  await client.declare({ name: "g", processes: [idle("main")] });
  const pids = [(await ready("g")).pid, await client.pid()];
  rmSync(dir, { recursive: true });
  await until(() => expect(pids.filter(isAlive)).toEqual([]));
});
