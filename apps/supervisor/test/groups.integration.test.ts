import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { StaleEpochError } from "@airfield/domain";
import { supervisorSocket } from "@airfield/local/supervisor";
import { expect, it, onTestFinished } from "vitest";
import { fileExists, idle, isAlive, shell, startSupervisor, until } from "./harness.ts";

const modeOf = (path) => statSync(path).mode & 0o777;
const snapshot = (root) =>
  readdirSync(root, { recursive: true }).map((path) => [path, statSync(join(root, path)).ctimeMs]);

it("keeps files private through changes, and writes nothing for an unchanged declaration", async () => {
  const { client, root, dir, ready } = await startSupervisor();
  const path = join(root, "a/b/key");
  const group = (content) => ({ name: "g", files: [{ path, content }], processes: [idle("main")] });
  await client.declare(group("first"));
  await client.declare(group("a secret"));
  const { pid } = await ready("g");
  expect([path, supervisorSocket(dir), join(root, "a"), join(root, "a/b"), dir].map(modeOf)).toEqual([
    0o600, 0o600, 0o700, 0o700, 0o700,
  ]);
  expect(readFileSync(path, "utf8")).toBe("a secret");
  expect(readFileSync(join(dir, "groups/g/group.json"), "utf8")).not.toContain("a secret");

  const before = snapshot(root);
  expect((await client.declare(group("a secret"))).processes).toMatchObject([{ pid }]);
  expect(snapshot(root)).toEqual(before);
});

it("reports missing, altered and opened-up files without touching them, and repairs them when declared", async () => {
  const { client, root } = await startSupervisor();
  const folder = join(root, "files");
  const files = ["missing", "altered", "opened", "intact"].map((name) => ({ path: join(folder, name), content: name }));
  const group = { name: "g", folders: [{ path: folder }], files };
  await client.declare(group);
  rmSync(files[0].path);
  writeFileSync(files[1].path, "other");
  chmodSync(files[2].path, 0o644);
  chmodSync(folder, 0o755);
  const before = snapshot(root);
  expect((await client.status("g")).drifted).toEqual([folder, ...files.slice(0, 3).map(({ path }) => path)]);
  expect(snapshot(root)).toEqual(before);
  await client.declare(group);
  expect(files.map(({ path }) => [readFileSync(path, "utf8"), modeOf(path)])).toEqual(
    files.map(({ content }) => [content, 0o600]),
  );
  expect(modeOf(folder)).toBe(0o700);
});

it("changes no file and no process when one file cannot be written", async () => {
  const { client, root, ready } = await startSupervisor();
  const path = join(root, "config");
  await client.declare({ name: "g", files: [{ path, content: "old" }], processes: [idle("main")] });
  const { pid } = await ready("g");
  const files = [
    { path, content: "new" },
    { path: join(path, "inside"), content: "" },
  ];
  await expect(client.declare({ name: "g", files, processes: [] })).rejects.toThrow(path);
  expect(readFileSync(path, "utf8")).toBe("old");
  expect(readdirSync(root).sort()).toEqual(["config", "supervisor"]);
  expect((await ready("g")).pid).toBe(pid);
});

it("keeps a file that is no longer declared until the process that needs it has exited", async () => {
  const { client, root, ready } = await startSupervisor();
  const [kept, other] = ["kept", "other"].map((name) => ({ path: join(root, name), content: name }));
  const main = shell("main", "trap '' TERM; echo up; sleep 600", { keepsFiles: [kept.path], stopGraceMs: 600_000 });
  await client.declare({ name: "g", files: [kept, other], processes: [main] });
  await until(async () => expect(await client.tail("g", "main", 1)).toEqual(["up"]));
  const { pid, logPath } = await ready("g");
  expect((await client.declare({ name: "g" })).processes).toMatchObject([{ state: "stopping", declared: false }]);
  expect([kept.path, other.path].map(existsSync)).toEqual([true, false]);
  process.kill(pid, "SIGKILL");
  await until(() => expect([kept.path, logPath].map(existsSync)).toEqual([false, false]));
});

it("refuses every change from a lower epoch, also after its own restart", async () => {
  const { client, root, kill, ensure } = await startSupervisor();
  const file = { path: join(root, "file"), content: "kept" };
  await client.declare({ name: "g", epoch: 3, files: [file] });
  await client.declare({ name: "g", epoch: 5, files: [file] });
  await kill();
  await ensure();
  await expect(client.declare({ name: "g", epoch: 4 })).rejects.toThrow(StaleEpochError);
  await expect(client.deleteFile("g", 4, file.path)).rejects.toThrow(StaleEpochError);
  await expect(client.remove("g", 4)).rejects.toThrow(StaleEpochError);
  expect(readFileSync(file.path, "utf8")).toBe("kept");
});

it("leaves nothing of a removed group, and never takes its name again", async () => {
  const { client, root, ready, kill, ensure } = await startSupervisor();
  const folder = join(root, "doomed");
  const main = shell("main", "trap '' TERM; touch made; sleep 600", { cwd: folder, stopGraceMs: 600_000 });
  const files = [{ path: join(root, "doomed.yaml"), content: "" }];
  await client.declare({ name: "doomed", folders: [{ path: folder }], files, processes: [main] });
  const { pid } = await ready("doomed");
  expect(await client.remove("doomed", 1)).toBe("stopping");
  await until(async () => expect(await client.remove("doomed", 1)).toBe("gone"));
  expect(await client.remove("never-declared", 1)).toBe("gone");
  expect(isAlive(pid)).toBe(false);
  expect(readdirSync(root, { recursive: true }).filter((path) => path.includes("doomed"))).toEqual([]);

  await kill();
  await ensure();
  for (const name of ["doomed", "never-declared"]) {
    await expect(client.declare({ name, epoch: 99 })).rejects.toThrow(StaleEpochError);
  }
  expect(await client.list()).toEqual([]);
});

it("refuses a claim that another group holds, and a declaration based on an old reading", async () => {
  const { client } = await startSupervisor();
  const { version } = await client.declare({ name: "a", claims: ["port 1"] }, 0);
  await expect(client.declare({ name: "b", claims: ["port 1"] })).rejects.toThrow("The port 1 is still held by a.");
  expect(await client.list()).toEqual(["a"]);
  await client.declare({ name: "a" }, version);
  await expect(client.declare({ name: "a", memo: 1 }, version)).rejects.toMatchObject({ code: "conflict" });
  await client.declare({ name: "b", claims: ["port 1"] });
});

it("names the field of a bad declaration and stores nothing", async () => {
  const { client } = await startSupervisor();
  const cases = {
    "declaration.name": { name: "../up" },
    "declaration.files[0].path": { name: "g", files: [{ path: "relative", content: "" }] },
    "declaration.processes[0].args[0]": { name: "g", processes: [idle("main", { args: ["\0"] })] },
    "declaration.processes: Two": { name: "g", processes: [idle("main"), idle("main")] },
    "at most": { name: "g", memo: "x".repeat(33 * 1024 * 1024) },
  };
  for (const [text, declaration] of Object.entries(cases)) {
    await expect(client.declare(declaration)).rejects.toThrow(text);
  }
  expect(await client.list()).toEqual([]);
});

it("pushes a passed confirmation to watchers, and tells them when they may have missed something", async () => {
  const { client, root, ready, kill, ensure } = await startSupervisor();
  const reports = [];
  const watching = new AbortController();
  onTestFinished(() => watching.abort());
  client.watch((group) => reports.push(group), watching.signal);
  await until(() => expect(reports).toEqual([undefined]));
  await client.declare({ name: "g", processes: [idle("main")], confirmation: fileExists(join(root, "loaded")) });
  await ready("g");
  expect((await client.status("g")).confirmed).toBe(false);
  reports.length = 0;
  writeFileSync(join(root, "loaded"), "");
  await until(async () => expect((await client.status("g")).confirmed).toBe(true));
  await until(() => expect(new Set(reports)).toEqual(new Set(["g"])));
  await kill();
  await ensure();
  await until(() => expect(reports).toContain(undefined));
});

it("works in a folder whose path is too long for a socket", async () => {
  const { client, dir } = await startSupervisor("long".repeat(40));
  expect(await client.list()).toEqual([]);
  expect(statSync(supervisorSocket(dir)).isSocket()).toBe(true);
});
