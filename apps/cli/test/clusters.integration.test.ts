import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, startPlatform, type TestPlatform } from "@airfield/testkit";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { parse } from "yaml";
import { main, runCli, withJsonOutput } from "./run-cli.ts";

// No worker runs, so clusters stay rows.
let platform: TestPlatform;
let env: Record<string, string>;
beforeAll(async () => {
  platform = await startPlatform({ worker: false });
  env = { AIRFIELD_URL: platform.url, AIRFIELD_TOKEN: platform.token, AIRFIELD_HOME: platform.home };
});
afterAll(() => platform?.close());

const cli = (line: string, stdin?: string) => runCli(line.split(" "), env, stdin);
const create = (name: string, more = {}) => platform.api.clusters.create.mutate({ org: "default", name, ...more });
const stored = (name: string) => platform.api.clusters.get.query({ org: "default", name });

const json = withJsonOutput(cli);

describe("cluster commands", () => {
  it("create a cluster once for one idempotency key, and refuse a taken name with 2", async () => {
    const line = "cluster create shop --version 1.34 --hostname Shop.Example.Test:443 --label team=web";
    const cluster = await json(`${line} --idempotency-key once`);
    expect(cluster).toMatchObject({ labels: { team: "web" }, spec: { endpoint: { hostname: "shop.example.test" } } });
    expect((await json(`${line} --idempotency-key once`)).id).toBe(cluster.id);
    expect(await cli(line)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("exists already") });
  });

  it("exit with 1 for a cluster that is not there and for a token that is not accepted", async () => {
    expect(await cli("cluster get missing")).toMatchObject({ code: 1, stderr: expect.stringContaining('"missing"') });
    const stranger = await runCli(["cluster", "list"], { ...env, AIRFIELD_TOKEN: "wrong" });
    expect(stranger).toMatchObject({ code: 1, stderr: expect.stringContaining("AIRFIELD_TOKEN was not accepted") });
  });

  it("merge labels, clear fields and keep the rest", async () => {
    const endpoint = { hostname: "edit.example.test", extraSans: ["a.example.test"] };
    await create("edit", { labels: { team: "web", trial: "yes" }, spec: { endpoint } });
    const updated = await json("cluster update edit --label tier=gold --label trial- --clear san");
    expect(updated.labels).toEqual({ team: "web", tier: "gold" });
    expect(updated.spec.endpoint).toMatchObject({ hostname: "edit.example.test", extraSans: [] });
    expect((await cli("cluster update edit --replicas 2 --expected-generation 1")).code).toBe(2);
  });

  it("show the difference and the restarts in a dry run, and change nothing", async () => {
    await create("dry");
    const { stdout } = await cli("cluster update dry --scheduler-arg --v=4 --dry-run");
    expect(stdout).toContain('spec.extraArgs.scheduler: [] -> ["--v=4"]\n  Restarts: scheduler\n');
    expect((await stored("dry")).generation).toBe(1);
  });

  it("keep every label of four updates at once, and refuse a copy from before them", async () => {
    await create("raced");
    const copy = (await cli("cluster get raced -o yaml")).stdout;
    await Promise.all(["a", "b", "c", "d"].map((key) => json(`cluster update raced --label ${key}=1`)));
    expect(await cli("cluster apply -f -", copy)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("Take a new copy"),
    });
    expect((await stored("raced")).labels).toEqual({ a: "1", b: "1", c: "1", d: "1" });
  });

  it("ask at a terminal before a bundle is lost, and do only what was shown", async () => {
    const manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: default}}";
    const bundle = (name: string) =>
      platform.api.bundles.create.mutate({ org: "default", name, manifest, selector: { net: "calico" } });
    await create("asked", { labels: { net: "calico" } });
    await bundle("cni");
    const line = `${process.execPath} ${main} cluster update asked --label net-`;
    const terminal = spawn("script", ["-qec", line, "/dev/null"], { env: { ...env, PATH: process.env.PATH } });
    onTestFinished(() => void terminal.kill());
    let shown = "";
    terminal.stdout.on("data", (chunk) => {
      shown += chunk;
    });
    const ended = once(terminal, "close");
    await eventually(() => shown.includes("[y/N]") || terminal.exitCode !== null);
    expect(shown).toMatch(/would be changed.*Bundle cni no longer applies/s);
    await bundle("dns");
    terminal.stdin.write("y\n");
    expect((await ended)[0]).toBe(2);
    expect(shown).toContain("Preview it again.");

    const { stdout } = await cli("cluster update asked --label net- --dry-run");
    expect(stdout).toMatch(/^ {2}labels\.net: "\w+" -> null$/m);
    expect(stdout).toContain("Bundle dns no longer applies");
    const [flag] = /--preview-digest \w+/.exec(stdout) ?? [];
    expect((await json(`cluster update asked --label net- ${flag}`)).labels).toEqual({});
  });

  it("apply a UTF-16 file as they do the same text on stdin", async () => {
    const manifest = "apiVersion: airfield/v1\r\nkind: Cluster\r\nmetadata: {name: wide}\r\n";
    const file = join(platform.home, "wide.yaml");
    writeFileSync(file, Buffer.from(`\ufeff${manifest}`, "utf16le"));
    expect(await json(`cluster apply -f ${file}`)).toMatchObject({ items: [{ name: "wide" }], warnings: [] });
    expect((await json("cluster apply -f -", manifest)).plans).toMatchObject([{ action: "unchanged" }]);
  });

  it("stop a list at --limit and go on from its cursor, in JSON and YAML alike", async () => {
    for (const name of ["page-a", "page-b", "page-c"]) await create(name);
    const first = await json("cluster list --search page- --limit 2");
    expect(first.items.map(({ name }) => name)).toEqual(["page-a", "page-b"]);
    const rest = await cli(`-o yaml cluster list --search page- --cursor ${first.nextCursor}`);
    expect(parse(rest.stdout)).toEqual({ items: [await stored("page-c")], nextCursor: null });
  });

  it("give up after --timeout with 1, and leave the change in place", async () => {
    const { code, stdout, stderr } = await cli("cluster create slow --wait --timeout 2s");
    expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
    expect(stderr).toContain("Gave up waiting after 2s: cluster slow is Provisioning.");
    expect((await stored("slow")).status.phase).toBe("Provisioning");
  });

  it("refuse to delete a protected cluster, and delete without a prompt when there is no terminal", async () => {
    await create("kept", { spec: { deletion: { protected: true } } });
    expect((await cli("cluster delete kept")).code).toBe(2);
    await json("cluster update kept --no-protect");
    expect((await json("cluster delete kept")).status.phase).toBe("Deleting");
  });
});

describe("event list", () => {
  it("follows every page", async () => {
    const cluster = await platform.core.store.clusters.get((await create("busy")).id);
    await platform.core.store.transaction(async (tx) => {
      for (let index = 0; index < 501; index += 1) await tx.events.appendForCluster(cluster, "cluster.ready", "Ready.");
    });
    const { items, nextCursor } = await json("event list --cluster busy --type cluster.ready");
    expect({ count: new Set(items.map(({ id }) => id)).size, nextCursor }).toEqual({ count: 501, nextCursor: null });
  });

  it("prints past events and then new ones under --follow, one per line", async () => {
    await create("watched");
    const child = spawn(process.execPath, [main, ..."event list --cluster watched --follow -o json".split(" ")], {
      env,
    });
    onTestFinished(() => void child.kill());
    let output = "";
    child.stdout.on("data", (chunk) => {
      output += chunk;
    });
    await eventually(() => output.includes("cluster.created"));
    await create("unwatched");
    await platform.api.clusters.update.mutate({ org: "default", name: "watched", spec: { replicas: 2 } });
    await eventually(() => output.includes("cluster.updated"));
    const types = output
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).type);
    expect(types).toEqual(["cluster.created", "cluster.updated"]);
  });
});
