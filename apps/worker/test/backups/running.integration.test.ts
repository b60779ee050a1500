import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { EtcdClient } from "@airfield/etcd";
import {
  eventually,
  pidsOf,
  readKubeconfig,
  startEtcd,
  startPlatform,
  startValkey,
  tenantClient,
} from "@airfield/testkit";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { untilReaped } from "../datastores/support.ts";
import { configMaps, filesOf, kubeconfigOf, org, spawnWorker, statusOf } from "../support.ts";
import { followConfigMaps, startWriter } from "./clients.ts";
import { backUp, briskChecks, prefixOf, restore, storedUnder, untilEnded, untilOnly } from "./support.ts";

const name = "shop";
const secret = "/api/v1/namespaces/default/secrets/password";
const widgets = "/apis/example.test/v1/widgets";
const widgetDefinition = {
  metadata: { name: "widgets.example.test" },
  spec: {
    group: "example.test",
    scope: "Cluster",
    names: { kind: "Widget", plural: "widgets" },
    versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } }],
  },
};

let platform, valkey, east, cluster, kubeconfig, client;
/** While it is set, no API server starts on any other prefix. */
let onlyPrefix;

function breakOtherPrefixes(bundle) {
  const broken = (process) => {
    if (!onlyPrefix || !process.primer || process.args.join().includes(onlyPrefix.replaceAll("/", ""))) return process;
    return { ...process, primer: { ...process.primer, args: [...process.primer.args, "--no-such-flag"] } };
  };
  return { ...bundle, processes: bundle.processes.map(broken) };
}

async function send(method, path, body, through = client) {
  const response = await through.send(method, path, body);
  expect(response.status, response.body).toBeLessThan(300);
  return JSON.parse(response.body);
}

const addConfigMap = (mapName) => send("POST", configMaps, { metadata: { name: mapName }, data: { of: mapName } });
const namesOfConfigMaps = async () => (await send("GET", configMaps)).items.map(({ metadata }) => metadata.name);

/** Every object of the kinds that the test makes, apart from where it stands in the store's history. */
async function objects(through = client) {
  const lists = [configMaps, "/api/v1/secrets", "/api/v1/namespaces", "/api/v1/namespaces/default/events", widgets];
  const items = (await Promise.all(lists.map((path) => send("GET", path, undefined, through)))).flatMap(
    (list) => list.items,
  );
  return items.map((item) => ({ ...item, metadata: { ...item.metadata, resourceVersion: "" } }));
}

beforeAll(async () => {
  [valkey, east] = await Promise.all([startValkey(), startEtcd()]);
  platform = await startPlatform({
    settings: { ...briskChecks, AIRFIELD_VALKEY_URL: valkey.url },
    wrapRuntime: (runtime) => ({
      ...runtime,
      apply: (bundle, epoch) => runtime.apply(breakOtherPrefixes(bundle), epoch),
    }),
  });
  await platform.api.clusters.create.mutate({ org, name });
  cluster = await platform.ready(name);
  kubeconfig = await kubeconfigOf(platform, name);
  client = tenantClient(kubeconfig);
});
afterAll(async () => {
  await platform?.close();
  await Promise.all([valkey?.close(), east?.close()]);
});

describe("a running cluster's backup", () => {
  let backup, original;

  it("brings back every object after a wreck, and a client that was watching catches up", async ({
    onTestFinished,
  }) => {
    await send("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", widgetDefinition);
    await Promise.all(["kept", "deleted", "changed"].map(addConfigMap));
    await send("POST", "/api/v1/namespaces/default/secrets", {
      metadata: { name: "password" },
      stringData: { word: "hunter2" },
    });
    const event = { metadata: { name: "noted" }, involvedObject: { kind: "ConfigMap", namespace: "default" } };
    await send("POST", "/api/v1/namespaces/default/events", event);
    await eventually(() =>
      send("POST", widgets, { apiVersion: "example.test/v1", kind: "Widget", metadata: { name } }),
    );
    await eventually(async () => (await namesOfConfigMaps()).includes("kube-root-ca.crt"));
    original = await objects();
    backup = await backUp(platform, name);

    const watcher = followConfigMaps(client);
    onTestFinished(watcher.stop);
    await send("DELETE", `${configMaps}/deleted`);
    await send("PUT", `${configMaps}/changed`, { metadata: { name: "changed" }, data: { of: "the wreck" } });
    await send("DELETE", secret);
    await send("DELETE", "/api/v1/namespaces/default/events/noted");
    await send("DELETE", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.example.test");
    await addConfigMap("later");
    await eventually(() => expect(watcher.view()).toEqual({ kept: "kept", changed: "the wreck", later: "later" }));

    const { datastore } = await restore(platform, name, backup.id);
    await platform.ready(name);
    // Airfield's own objects come and go; none of the tenant's may differ.
    await eventually(async () => expect(await objects()).toEqual(expect.arrayContaining(original)));
    expect(await namesOfConfigMaps()).not.toContain("later");
    expect(atob((await send("GET", secret)).data.word)).toBe("hunter2");
    const stored = await storedUnder(platform.etcd, datastore.prefix);
    expect(stored["secrets/default/password"].value).toMatch(/^k8s:enc:secretbox:/);
    expect(stored["events/default/noted"].leased).toBe(true);

    await addConfigMap("afterwards");
    const expected = { kept: "kept", deleted: "deleted", changed: "changed", afterwards: "afterwards" };
    await eventually(() => expect(watcher.view()).toEqual(expected));
    expect(watcher.versions).toEqual(watcher.versions.toSorted((a, b) => a - b));
  });

  it("makes a new cluster, which the original's credentials do not open, and leaves the original alone", async () => {
    const pids = await pidsOf(platform.home, cluster.id);
    await platform.api.backups.restoreAsNew.mutate({ org, id: backup.id, name: "copy" });
    const { endpoint } = await untilEnded(platform, "copy");
    const copy = tenantClient(await kubeconfigOf(platform, "copy"));
    expect(atob((await send("GET", secret, undefined, copy)).data.word)).toBe("hunter2");
    const own = original.filter(({ metadata }) => metadata.name !== "kube-root-ca.crt");
    await eventually(async () => expect(await objects(copy)).toEqual(expect.arrayContaining(own)));

    const { ca } = readKubeconfig(await kubeconfigOf(platform, "copy"));
    expect((await tenantClient(kubeconfig, { server: endpoint, ca }).send("GET", secret)).status).toBe(401);
    expect(await pidsOf(platform.home, cluster.id)).toEqual(pids);
    await platform.api.clusters.delete.mutate({ org, name: "copy" });
  });

  it("leaves the cluster as it was when the API server does not start on it", async () => {
    onlyPrefix = await prefixOf(platform, name);
    const before = await objects();
    const { transfer, datastore } = await restore(platform, name, backup.id, "failed");
    expect(transfer.message).toMatch(/did not start on the copy.*--no-such-flag.*data is as it was/s);
    expect(datastore.prefix).toBe(onlyPrefix);
    await platform.ready(name);
    await eventually(async () => expect(await objects()).toEqual(expect.arrayContaining(before)));
    await addConfigMap("writable");
    await untilOnly(platform.etcd, [onlyPrefix]);
  });
});

describe("a move", () => {
  /** Lets a new worker run up to the effect, where it is killed, and gives the phase that it left. */
  async function killAfter(effect) {
    const worker = spawnWorker(platform, { dieAfter: `^${effect}$` });
    const death = await Promise.race([worker.died, sleep(180_000, undefined, { ref: false })]);
    const { transfer } = await statusOf(platform, name);
    expect(death, JSON.stringify(transfer)).toBe(effect);
    // Spares the wait for the dead worker's lease and its job to run out.
    await platform.core.store.leases.seize(cluster.id, "the test", 0);
    await platform.core.store.schedule.requeue(cluster.id);
    await valkey.flush();
    return transfer.phase;
  }

  async function expectUnliftablePause() {
    await eventually(async () => {
      const { body } = await client.send("POST", configMaps, { metadata: { name: "refused" } });
      expect(body).toContain("Airfield has paused writes");
    });
    for (const kind of ["validatingwebhookconfigurations", "validatingadmissionpolicies"]) {
      const { status } = await client.send("DELETE", `/apis/admissionregistration.k8s.io/v1/${kind}`);
      expect(status).toBeGreaterThanOrEqual(400);
    }
    expect((await client.send("DELETE", `${configMaps}/kept`)).status).toBeGreaterThanOrEqual(400);
    expect(await namesOfConfigMaps()).toContain("kept");

    // What no authorizer sees, such as the API server's own writes, is refused by the datastore.
    const { path } = filesOf(platform, cluster.id).files.find((file) => file.path.includes("datastore-client"));
    const pem = readFileSync(path, "utf8");
    const asApiServer = new EtcdClient({
      ...platform.etcd.connection,
      client: { certificate: pem, privateKey: pem },
    });
    const key = `${await prefixOf(platform, name)}configmaps/default/kept`;
    expect(await asApiServer.call((etcd) => etcd.get(key).exists())).toBe(true);
    await expect(asApiServer.call((etcd) => etcd.delete().key(key).exec())).rejects.toThrow(/denied/i);
    asApiServer.close();
  }

  it("loses no acknowledged write and revives nothing, there and back, with the worker killed in each phase", {
    timeout: 600_000,
  }, async ({ onTestFinished }) => {
    onlyPrefix = undefined;
    const { moves, datastores } = platform.api.admin;
    await datastores.add.mutate({ name: "east", ...east.connection });
    const [writer, watcher] = [startWriter(client), followConfigMaps(client)];
    onTestFinished(() => Promise.all([writer.stop(), watcher.stop()]));

    async function moveTo(to, deaths) {
      await writer.progress();
      await platform.stopWorkers();
      await moves.start.mutate({ cluster: cluster.id, to });
      for (const [effect, phase] of deaths) {
        expect(await killAfter(effect)).toBe(phase);
        if (effect === "freeze the placement") await expectUnliftablePause();
      }
      platform.startWorker();
      expect((await untilEnded(platform, name)).datastore.name).toBe(to);
      await platform.ready(name);
    }

    await moveTo("east", [
      ["advance the revision", "advancing"],
      ["freeze the placement", "copying"],
      ["copy a page", "copying"],
      ["stop the control plane", "switching"],
      ["switch the placement", "starting"],
    ]);
    await send("DELETE", `${configMaps}/kept`);
    await moveTo("local", [
      ["take the move's turn", "advancing"],
      ["create the target's user", "copying"],
      ["enter the phase switching", "switching"],
      ["apply the bundle", "starting"],
      ["finish the transfer", "succeeded"],
    ]);
    await writer.progress();

    const { present, deleted, versions } = await writer.stop();
    const stored = await namesOfConfigMaps();
    expect(present.filter((written) => !stored.includes(written))).toEqual([]);
    expect([...deleted, "kept"].filter((gone) => stored.includes(gone))).toEqual([]);
    expect(versions).toEqual(versions.toSorted((a, b) => a - b));
    const own = stored.filter((each) => each !== "kube-root-ca.crt");
    await eventually(() => expect(Object.keys(watcher.view()).sort()).toEqual(own.sort()));
    expect(watcher.versions).toEqual(watcher.versions.toSorted((a, b) => a - b));
    expect(atob((await send("GET", secret)).data.word)).toBe("hunter2");
    await untilOnly(east, []);
    await untilOnly(platform.etcd, [await prefixOf(platform, name)]);
    await untilReaped(platform);
  });
});
