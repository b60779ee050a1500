import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { credentialContext } from "@airfield/domain";
import { runProgram, toolBinary } from "@airfield/local";
import { inspectCertificate } from "@airfield/pki";
import { reconcile } from "@airfield/reconciler";
import { eventually, kubectl, pidsOf, readKubeconfig, startPlatform, tenantClient } from "@airfield/testkit";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { closeWorkerServices, openWorkerServices } from "../src/worker.ts";
import { conditionOf, configMaps, eventsOf, filesOf, kubeconfigOf, org, statusOf } from "./support.ts";

let platform;
let one;
let two;

beforeAll(async () => {
  platform = await startPlatform();
  for (const name of ["one", "two"]) await platform.api.clusters.create.mutate({ org, name });
  one = await platform.ready("one");
  two = await platform.ready("two");
});
afterAll(() => platform?.close());

describe("a provisioned cluster", () => {
  it("reports its steps with their times, and every condition as true", async () => {
    expect(one.status).toMatchObject({ version: one.spec.version, endpoint: one.status.directEndpoint });
    expect(
      one.status.steps.filter(({ state, startedAt, finishedAt }) => state !== "done" || finishedAt < startedAt),
    ).toEqual([]);
    expect(one.status.conditions.filter(({ status }) => status !== "True")).toEqual([]);
    expect(await eventsOf(platform, one.id, "cluster.ready")).toHaveLength(1);
  });

  it("encrypts Secrets at rest", async () => {
    const kubeconfig = await kubeconfigOf(platform, "one");
    expect(
      (await kubectl(kubeconfig, ["create", "secret", "generic", "s", "--from-literal=k=plain-as-day"])).code,
    ).toBe(0);
    const { stdout } = await platform.etcd.etcdctl(["get", `${one.status.datastore.prefix}secrets/default/s`]);
    expect(stdout).toContain("k8s:enc:secretbox:v1");
    expect(stdout).not.toContain("plain-as-day");
  });

  it("keeps no private key in Postgres in the clear, and its files private", async () => {
    const rows = await platform.sql(
      `SELECT c::text AS row FROM "Credential" c UNION ALL SELECT g::text FROM "KubeconfigGrant" g`,
    );
    expect(rows.length).toBeGreaterThan(20);
    expect(rows.filter(({ row }) => row.includes("PRIVATE KEY"))).toEqual([]);
    const { folder, files } = filesOf(platform, one.id);
    expect(folder.mode).toBe(0o700);
    expect(new Set(files.map(({ mode }) => mode))).toEqual(new Set([0o600]));
  });

  it("issues personal, short-lived kubeconfigs, and lets a viewer read but not write", async () => {
    const admin = await kubeconfigOf(platform, "one");
    const { commonName, organizations, notAfter } = inspectCertificate(readKubeconfig(admin).cert);
    expect(commonName).toContain("@");
    expect(organizations).not.toContain("system:masters");
    expect(Math.round((notAfter - Date.now()) / 600_000)).toBe(6);

    const viewer = tenantClient(await kubeconfigOf(platform, "one", { role: "viewer" }));
    expect((await viewer.send("GET", configMaps)).status).toBe(200);
    expect((await viewer.send("POST", configMaps, { metadata: { name: "no" } })).status).toBe(403);
    expect((await viewer.send("GET", "/api/v1/secrets")).status).toBe(403);
    await expect(kubeconfigOf(platform, "one", { ttl: "25h" })).rejects.toThrow(/^ttl: 25h is outside/);
  });

  it("serves its components' logs", async () => {
    const { lines } = await platform.api.clusters.logs.query({ org, name: "one", component: "scheduler", tail: 500 });
    expect(lines.join("\n")).toContain("Starting Kubernetes Scheduler");
  });
});

describe("a join token", () => {
  it("works as soon as it is given and until it is revoked, and leaves no secret in Postgres", async () => {
    const ref = { org, name: "one" };
    const kubeconfig = await kubeconfigOf(platform, "one");
    const { id, token, warnings } = await platform.api.clusters.joinTokens.create.mutate(ref);
    const joining = tenantClient(kubeconfig, { token });
    const answer = async () =>
      (await joining.send("GET", "/api/v1/namespaces/kube-system/configmaps/kubelet-config")).status;
    const clusterInfo = await tenantClient(kubeconfig).send(
      "GET",
      "/api/v1/namespaces/kube-public/configmaps/cluster-info",
    );
    expect(JSON.parse(clusterInfo.body).data).toHaveProperty(`jws-kubeconfig-${id}`);
    expect(await answer()).toBe(200);
    expect(warnings).toEqual([expect.stringMatching(/only on loopback.*AIRFIELD_ADDRESS/)]);

    const tables = await platform.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'");
    const rows = await Promise.all(tables.map(({ tablename }) => platform.sql(`SELECT * FROM "${tablename}"`)));
    expect(JSON.stringify(rows)).toContain("cluster.create_join_token");
    expect(JSON.stringify(rows)).not.toContain(token.split(".")[1]);
    expect(await platform.sql(`SELECT "sealedSecret" FROM "JoinToken"`)).toEqual([{ sealedSecret: null }]);

    await platform.api.clusters.joinTokens.revoke.mutate({ ...ref, id });
    await eventually(async () => expect(await answer()).toBe(401));
    await eventually(async () => (await platform.api.revocations.list.query({ org })).items[0].state === "inForce");
    await eventually(() => expect(JSON.stringify(filesOf(platform, one.id))).not.toContain("answer"));
  });
});

describe("two tenants", () => {
  it("cannot open each other with their kubeconfigs", async () => {
    for (const [own, other] of [
      ["one", "two"],
      ["two", "one"],
    ]) {
      const { server, ca } = readKubeconfig(await kubeconfigOf(platform, other));
      const kubeconfig = await kubeconfigOf(platform, own);
      expect((await tenantClient(kubeconfig).send("GET", configMaps)).status).toBe(200);
      expect((await tenantClient(kubeconfig, { server, ca }).send("GET", configMaps)).status).toBe(401);
    }
  });

  it("cannot read, write or watch outside their prefixes with their etcd certificates", async () => {
    for (const [own, other] of [
      [one, two],
      [two, one],
    ]) {
      const [{ publicPart, sealedKey }] = await platform.sql(
        `SELECT * FROM "Credential" WHERE "clusterId" = $1 AND name = 'datastore-client'`,
        [own.id],
      );
      const [pair, ca] = ["pair.pem", "ca.pem"].map((name) => join(platform.home, name));
      writeFileSync(
        pair,
        publicPart + platform.keyring.unseal(sealedKey, credentialContext(own.id, "datastore-client")),
      );
      writeFileSync(ca, platform.etcd.connection.caCertificate);
      const flags = [
        `--endpoints=${platform.etcd.connection.endpoints}`,
        `--cacert=${ca}`,
        `--cert=${pair}`,
        `--key=${pair}`,
        "--dial-timeout=20s",
        "--command-timeout=20s",
      ];
      const etcdctl = (...args) => runProgram(toolBinary("etcdctl"), [...flags, ...args], { timeout: 20_000 });
      const [mine, theirs] = [own, other].map(({ status }) => status.datastore.prefix);

      expect((await etcdctl("get", "--prefix", "--keys-only", mine)).stdout).toContain(`${mine}namespaces/default`);
      for (const args of [
        ["get", "--prefix", theirs],
        ["get", "--from-key", mine],
        ["put", `${theirs}planted`, "x"],
        ["put", `${mine.slice(0, -1)}0/planted`, "x"],
        ["watch", "--prefix", theirs],
      ]) {
        expect((await etcdctl(...args)).stderr, args.join(" ")).toContain("permission denied");
      }
    }
  });
});

describe("a further reconcile of a Ready cluster", () => {
  async function everything(kubeconfig) {
    const tables = await platform.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1");
    const versions = tables.map(
      ({ tablename }) => `SELECT '${tablename}' AS name, xmin::text, ctid::text FROM "${tablename}"`,
    );
    const roles = await kubectl(kubeconfig, [
      "get",
      "clusterrolebindings",
      "-o",
      "jsonpath={.items[*].metadata.resourceVersion}",
    ]);
    return {
      rows: await platform.sql(`${versions.join(" UNION ALL ")} ORDER BY 1, 3`),
      files: filesOf(platform, one.id),
      pids: await pidsOf(platform.home, one.id),
      roles: roles.stdout,
    };
  }

  it("writes nothing and restarts nothing, yet repairs what has drifted", async () => {
    const kubeconfig = await kubeconfigOf(platform, "one");
    // Add-ons come after Ready, and a write that the stop cuts off may still arrive.
    await eventually(async () => conditionOf(await statusOf(platform, "one"), "ManifestsApplied") !== undefined);
    await platform.stopWorkers();
    const effects = [];
    const services = openWorkerServices({ ...platform.workerOptions, afterEffect: (name) => effects.push(name) });
    try {
      const before = await everything(kubeconfig);
      for (let round = 0; round < 3; round += 1) await reconcile(services, one.id);
      expect(effects).toEqual([]);
      expect(await everything(kubeconfig)).toEqual(before);

      // A repair that takes over a second arrives without being named as an effect, so it takes a new drift to see one.
      await eventually(async () => {
        await kubectl(kubeconfig, ["delete", "clusterrolebinding", "airfield:admins"]);
        await eventually(async () => (await tenantClient(kubeconfig).send("GET", configMaps)).status === 403);
        await reconcile(services, one.id);
        await eventually(async () => (await tenantClient(kubeconfig).send("GET", configMaps)).status === 200);
        expect(effects).toContain("apply the access roles");
      });
    } finally {
      await closeWorkerServices(services);
      platform.startWorker();
    }
  });
});

describe("trouble", () => {
  it("shows a crashed process as Degraded with its last log lines, and restarts it", async () => {
    const seen = [];
    const stream = platform.api.live.cluster.subscribe(
      { org, name: "two" },
      { onData: ({ cluster }) => seen.push(cluster.status) },
    );
    await eventually(() => seen.length > 0);
    const [pid] = await pidsOf(platform.home, two.id, "kube-apiserver");
    process.kill(pid, "SIGKILL");
    // A reconcile that is under way can find the server gone before the supervisor has, and so without a cause.
    const hasCause = (status) => status.phase === "Degraded" && conditionOf(status, "Ready").reason !== "InProgress";
    const degraded = await eventually(() => seen.find(hasCause) ?? false);
    stream.unsubscribe();
    expect(conditionOf(degraded, "Ready")).toMatchObject({ status: "False", reason: "ComponentCrashed" });
    expect(degraded.components.find(({ name }) => name === "apiServer").lastLogLines.length).toBeGreaterThan(0);

    const { status } = await platform.ready("two");
    expect(status.components.find(({ name }) => name === "apiServer")).toMatchObject({ restarts: 1, lastLogLines: [] });
    expect(await eventsOf(platform, two.id, "cluster.ready")).toHaveLength(1);
    expect(await eventsOf(platform, two.id, "cluster.recovered")).toHaveLength(1);
  });
});
