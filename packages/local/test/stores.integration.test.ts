import { mkdirSync, readFileSync, statSync } from "node:fs";
import { request } from "node:https";
import { join } from "node:path";
import type { CertifiedKey } from "@airfield/domain";
import { issueCertificate } from "@airfield/pki";
import { createDatabase, freePort, removeFolder, scratchFolder, sharedValkeyUrl } from "@airfield/testkit";
import { Redis } from "ioredis";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import * as local from "../src/index.ts";
import { readEtcdKey } from "../src/installer/etcd-certificates.ts";
import { writePrivateFile } from "../src/machine/files.ts";

// Private to its owner, and longer than a socket's path may be.
const parent = scratchFolder("stores");
const dir = join(parent, "a long name ".repeat(12).trim());
let supervisor: local.SupervisorClient;

const run = (name, program) => local.runService(supervisor, { name, processes: [{ name, ...program }] });

async function query(url: string, sql: string) {
  const client = new pg.Client(url);
  try {
    await client.connect();
    return (await client.query(sql)).rows;
  } finally {
    await client.end();
  }
}

beforeAll(async () => {
  mkdirSync(dir, { mode: 0o700 });
  supervisor = await local.startSupervisor(dir);
});

afterAll(async () => {
  await local.down(dir, () => {});
  removeFolder(parent);
});

describe("Postgres", () => {
  it("runs without privileges under a private folder, keeps its data, and wants its password", async () => {
    const postgres = { dir: join(dir, "postgres"), port: await freePort(), password: "it's secret" };
    await local.initialisePostgres(postgres);
    await run("postgres", local.postgresProgram(postgres));
    const url = local.postgresUrl(postgres);
    await query(url, "CREATE TABLE kept AS SELECT 1 AS one");
    await supervisor.stop("postgres");
    await local.initialisePostgres(postgres);
    await run("postgres", local.postgresProgram(postgres));

    expect(await query(url, "SELECT * FROM kept")).toEqual([{ one: 1 }]);
    await expect(query(local.postgresUrl({ ...postgres, password: "wrong" }), "SELECT 1")).rejects.toThrow("password");
    expect(statSync(parent).mode & 0o777).toBe(0o700);
    const status = readFileSync(`/proc/${(await supervisor.status("postgres")).processes[0].pid}/status`, "utf8");
    expect(status).toMatch(/^Uid:\t[1-9]/m);
    expect(status).toMatch(/^CapEff:\t0+$/m);
  });

  it("gives each test a migrated database of its own", async () => {
    const [first, second] = await Promise.all([createDatabase(), createDatabase()]);
    onTestFinished(() => Promise.all([first.drop(), second.drop()]).then());
    await query(first.url, "DELETE FROM _migrations");
    expect(await query(second.url, "SELECT * FROM _migrations")).not.toEqual([]);
  });
});

describe("Valkey", () => {
  it("wants its password, and evicts nothing", async () => {
    const url = new URL(sharedValkeyUrl());
    const member = new Redis(url.href);
    const stranger = new Redis(Number(url.port), url.hostname, { enableReadyCheck: false, protocol: 2 });
    onTestFinished(() => [member, stranger].forEach((client) => void client.disconnect()));
    await expect(stranger.get("key")).rejects.toThrow("NOAUTH");
    expect(await member.info("memory")).toContain("maxmemory_policy:noeviction");
  });
});

describe("etcd", () => {
  let etcd: local.EtcdInstance;
  let tenant: CertifiedKey;

  beforeAll(async () => {
    etcd = { dir: join(dir, "etcd"), port: await freePort(), peerPort: await freePort() };
    await local.ensureEtcdCertificates(etcd.dir, new Date());
    await run("etcd", local.etcdProgram(etcd));
    await local.enableEtcdAuthentication(etcd);
    await local.enableEtcdAuthentication(etcd);
    const profile = { commonName: "tenant", organizations: [], usages: ["client"], names: [], lifetimeSeconds: 3600 };
    tenant = await issueCertificate({ profile, signer: readEtcdKey(etcd.dir, "client-ca"), now: new Date() });
  });

  function status(port: number, path: string, client?, method = "GET") {
    const tls = { ca: local.etcdConnection(etcd).caCertificate, cert: client?.certificate, key: client?.privateKey };
    return new Promise((resolve, reject) => {
      request({ host: "127.0.0.1", port, path, method, agent: false, ...tls }, (response) => {
        resolve(response.resume().statusCode);
      })
        .on("error", reject)
        .end();
    });
  }

  it("lets its admin read, and not a trusted certificate that has no role", async () => {
    await local.pingEtcd(etcd);
    const files = { ETCDCTL_CERT: join(dir, "tenant.crt"), ETCDCTL_KEY: join(dir, "tenant.key") };
    writePrivateFile(files.ETCDCTL_CERT, tenant.certificate);
    writePrivateFile(files.ETCDCTL_KEY, tenant.privateKey);
    const env = { ...local.etcdClientEnvironment(etcd), ...files };
    const { stderr } = await local.runProgram(local.toolBinary("etcdctl"), ["get", "key"], { env });
    expect(stderr).toContain("permission denied");
  });

  it("refuses a caller without a certificate, and has no HTTP gateway", async () => {
    expect(await status(etcd.port, "/version", tenant)).toBe(200);
    await expect(status(etcd.port, "/version")).rejects.toThrow();
    expect(await status(etcd.port, "/v3/kv/range", tenant, "POST")).toBe(404);
  });

  it("keeps tenants off its peer port", async () => {
    expect(await status(etcd.peerPort, "/version", readEtcdKey(etcd.dir, "member"))).toBe(200);
    await expect(status(etcd.peerPort, "/version", tenant)).rejects.toThrow();
  });
});
