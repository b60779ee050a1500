import { once } from "node:events";
import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { fileExists, idle, isAlive, pidsWithVariable, shell, startSupervisor, until } from "./harness.ts";

async function startServer(answer) {
  const server = createServer((request, response) => response.writeHead(answer(request.url, request.socket)).end());
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { host: "127.0.0.1", port: server.address().port };
}

it("passes arguments, environment and folder as given, and inherits nothing", async () => {
  const { client, root } = await startSupervisor();
  const hostile = `a b; $(false) "'\`*`;
  const args = ["-c", 'printf "%s\\n" "$1" "$VALUE" "$PWD" "home=$HOME"; exec sleep 600', "sh", hostile];
  await client.declare({ name: "g", processes: [idle("main", { args, env: { VALUE: hostile }, cwd: root })] });
  await until(async () => expect(await client.tail("g", "main", 10)).toEqual([hostile, hostile, root, "home="]));
});

it.runIf(process.getuid() === 0)("runs a process as another user, in a folder of its own", async () => {
  const { client, root } = await startSupervisor();
  const user = { uid: 65534, gid: 65534 };
  const path = join(root, "data");
  const main = shell("main", "id -u; id -G; exec sleep 600", { user });
  await client.declare({ name: "g", folders: [{ path, owner: user }], processes: [main] });
  await until(async () => expect(await client.tail("g", "main", 10)).toEqual(["65534", "65534"]));
  expect(statSync(path).uid).toBe(65534);
});

it("restarts a killed process, ends its children, and shows the cause until it is ready again", async () => {
  const { client, root, ready, processOf } = await startSupervisor();
  const flag = join(root, "ready");
  writeFileSync(flag, "");
  const main = shell("main", 'sleep 600 & echo "child $!"; wait', { readiness: fileExists(flag) });
  await client.declare({ name: "g", processes: [main] });
  const { pid } = await ready("g");
  await until(async () => expect(await client.tail("g", "main", 1)).toHaveLength(1));
  const [line] = await client.tail("g", "main", 1);
  rmSync(flag);
  process.kill(pid, "SIGKILL");

  const crash = { exit: "signal SIGKILL", logLines: [line] };
  await until(async () => expect(await processOf("g")).toMatchObject({ state: "running", restarts: 1, crash }));
  await until(() => expect(isAlive(Number(line.split(" ")[1]))).toBe(false));
  writeFileSync(flag, "");
  expect(await ready("g")).toMatchObject({ crash: null, cannotStart: false });
});

it.each([
  ["exits", shell("main", "echo bad flag >&2; exit 3"), /exit code 3[\s\S]*bad flag/],
  ["does not exist", { name: "main", command: "/missing/program" }, /exit code 127[\s\S]*missing\/program/],
  ["has no folder", idle("main", { cwd: "/missing/folder" }), /could not be started in \/missing\/folder/],
])("says why a process that %s cannot start, and forgets it on a new command line", async (_, broken, cause) => {
  const { client, root, ready, processOf } = await startSupervisor();
  await client.declare({ name: "g", processes: [{ ...broken, readiness: fileExists(join(root, "never")) }] });
  await expect(ready("g")).rejects.toThrow(cause);
  expect((await processOf("g")).cannotStart).toBe(true);
  const { processes } = await client.declare({ name: "g", processes: [idle("main")] });
  expect(processes).toMatchObject([{ cannotStart: false, crash: null }]);
  await ready("g");
});

it("stops a changed process with its own signal before it starts the new one, and counts no restart", async () => {
  const { client, root, ready } = await startSupervisor();
  const trace = join(root, "trace");
  const version = (name) =>
    shell(
      "main",
      `trap 'sleep 0.2; echo stop ${name} >>trace; exit' INT; echo start ${name} >>trace; sleep 600 & wait`,
      {
        cwd: root,
        stopSignal: "SIGINT",
      },
    );
  await client.declare({ name: "g", processes: [version("a")] });
  await until(() => expect(readFileSync(trace, "utf8")).toBe("start a\n"));
  await client.declare({ name: "g", processes: [version("b")] });
  await until(() => expect(readFileSync(trace, "utf8")).toBe("start a\nstop a\nstart b\n"));
  expect((await ready("g")).restarts).toBe(0);
});

it("kills a process that ignores its stop signal, and keeps the group stopped until it is started", async () => {
  const { client, ready, processOf, kill, ensure } = await startSupervisor();
  const group = { name: "g", processes: [shell("main", "trap '' TERM; echo up; sleep 600", { stopGraceMs: 200 })] };
  await client.declare(group);
  await until(async () => expect(await client.tail("g", "main", 1)).toEqual(["up"]));
  const { pid } = await ready("g");
  await client.stop("g");
  expect(isAlive(pid)).toBe(false);
  await kill();
  await ensure();
  await client.declare(group);
  expect(await processOf("g")).toMatchObject({ state: "stopped", pid: null });
  await client.start("g");
  expect(await ready("g")).toMatchObject({ restarts: 0 });
});

it("holds a start until the process before it is ready and its own condition passes", async () => {
  const { client, root, processOf } = await startSupervisor();
  const asked = [];
  let open = false;
  const server = await startServer((path) => asked.push(path) && (open ? 200 : 503));
  const first = idle("first", { readiness: fileExists(join(root, "first")) });
  const main = idle("main", { startAfter: ["first"], startWhen: { kind: "http", ...server, path: "/go" } });
  await client.declare({ name: "g", processes: [first, main] });
  await until(async () => expect((await processOf("g", "first")).state).toBe("running"));
  expect(asked).toEqual([]);
  writeFileSync(join(root, "first"), "");
  await until(() => expect(asked.length).toBeGreaterThan(1));
  expect((await processOf("g")).state).toBe("waiting");
  open = true;
  await until(async () => expect((await processOf("g")).ready).toBe(true));
});

it("restarts on failed liveness, but not when any answer is declared to be enough", async () => {
  const { client, processOf } = await startSupervisor();
  let lenientProbes = 0;
  const server = await startServer((path) => {
    if (path === "/lenient") lenientProbes += 1;
    return 500;
  });
  const member = (name, anyStatus) =>
    idle(name, {
      readiness: { kind: "tcp", ...server },
      liveness: { probe: { kind: "http", ...server, path: `/${name}`, anyStatus }, periodMs: 20, failures: 2 },
    });
  await client.declare({ name: "g", processes: [member("strict", false), member("lenient", true)] });
  await until(async () => expect((await processOf("g", "strict")).crash?.exit).toMatch(/liveness/));
  await until(() => expect(lenientProbes).toBeGreaterThan(5));
  expect(await processOf("g", "lenient")).toMatchObject({ ready: true, restarts: 0 });
});

it("caps a log and still gives its last lines", async () => {
  const { client, ready } = await startSupervisor();
  const main = shell("main", "seq 100000; exec sleep 600");
  await client.declare({ name: "g", processes: [main] });
  // Lines that are written during a cut can be lost, so the limit comes after the last one.
  await until(async () => expect(await client.tail("g", "main", 1)).toEqual(["100000"]));
  await client.declare({ name: "g", processes: [{ ...main, maxLogBytes: 4096 }] });
  const { logPath } = await ready("g");
  await until(() => expect(statSync(logPath).size + statSync(`${logPath}.1`).size).toBeLessThanOrEqual(4096));
  expect(await client.tail("g", "main", 2)).toEqual(["99999", "100000"]);
  expect([statSync(logPath).mode & 0o777, statSync(`${logPath}.1`).mode & 0o777]).toEqual([0o600, 0o600]);
});

it("shuts down in order, and brings a dependent group back only once what it needs is ready", async () => {
  const { client, root, ready, processOf, ensure } = await startSupervisor();
  const env = { OWNER: root };
  const flag = join(root, "answers");
  const traced = (script, more) => shell("main", `${script}; echo up; sleep 600 & wait`, { cwd: root, env, ...more });
  const store = traced("trap 'echo store >>trace; exit' TERM", { readiness: fileExists(flag) });
  const tenant = traced("trap 'sleep 0.2; echo tenant >>trace; sleep 600' TERM", { stopGraceMs: 600_000 });
  writeFileSync(flag, "");
  await client.declare({ name: "store", processes: [store] });
  await client.declare({ name: "t", processes: [tenant], stopOrder: 1, shutdownGraceMs: 8000, resumeAfter: ["store"] });
  for (const name of ["store", "t"])
    await until(async () => expect(await client.tail(name, "main", 1)).toEqual(["up"]));

  await client.shutdown();
  expect(readFileSync(join(root, "trace"), "utf8")).toBe("tenant\nstore\n");
  await until(() => expect(pidsWithVariable(`OWNER=${root}`)).toEqual([]));
  expect(await client.pid()).toBeUndefined();

  rmSync(flag);
  await ensure();
  expect((await processOf("store")).state).toBe("stopped");
  await client.start("store");
  await until(async () => expect((await processOf("store")).state).toBe("running"));
  expect((await processOf("t")).state).toBe("stopped");
  writeFileSync(flag, "");
  expect(await ready("t")).toMatchObject({ restarts: 0 });
});

it("does not take a refusal for readiness at a start, but stays ready through one when told to", async () => {
  const { client, processOf } = await startSupervisor();
  const asked = [];
  let status = 403;
  const server = await startServer((path) => asked.push(path) && status);
  const readiness = { kind: "http", ...server, path: "/first" };
  const laterReadiness = { ...readiness, path: "/later", refusalPasses: true };
  await client.declare({ name: "g", processes: [idle("main", { readiness, laterReadiness })] });
  await until(() => expect(asked.length).toBeGreaterThan(1));
  expect(await processOf("g")).toMatchObject({ ready: false, answering: true });
  status = 200;
  await until(async () => expect(await processOf("g")).toMatchObject({ ready: true, answering: false }));
  status = 403;
  await until(() => expect(asked.filter((path) => path === "/later").length).toBeGreaterThan(3));
  expect((await processOf("g")).ready).toBe(true);
});

it("asks for readiness over one connection and for liveness over new ones, and hangs up at a stop", async () => {
  const { client, ready } = await startSupervisor();
  const sockets = { "/ready": [], "/live": [] };
  const server = await startServer((path, socket) => (sockets[path].push(socket) > 3 ? 200 : 503));
  const readiness = { kind: "http", ...server, path: "/ready" };
  const liveness = { probe: { ...readiness, path: "/live", anyStatus: true }, periodMs: 20 };
  await client.declare({ name: "g", processes: [idle("main", { readiness, liveness })] });
  await ready("g");
  await until(() => expect(sockets["/live"].length).toBeGreaterThan(3));
  expect(new Set(sockets["/ready"].slice(0, 4)).size).toBe(1);
  expect(new Set(sockets["/live"]).size).toBe(sockets["/live"].length);
  await client.stop("g");
  await until(() => expect(sockets["/ready"].at(-1).closed).toBe(true));
});

it("asks for readiness over new connections where there is no liveness probe", async () => {
  const { client, ready } = await startSupervisor();
  const sockets = [];
  const server = await startServer((_path, socket) => (sockets.push(socket) > 3 ? 200 : 503));
  await client.declare({ name: "g", processes: [idle("main", { readiness: { kind: "http", ...server, path: "/" } })] });
  await ready("g");
  expect(new Set(sockets.slice(0, 4)).size).toBe(4);
});
