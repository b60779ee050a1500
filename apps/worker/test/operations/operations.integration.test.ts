import { once } from "node:events";
import { metricsHandler } from "@airfield/api";
import { eventually, freePort, promtool, startPlatform } from "@airfield/testkit";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { serveHealth } from "../../src/health.ts";
import { untilCause, untilGone } from "../datastores/support.ts";
import { expectAlerts, metricsInQueries, seriesOf } from "./support.ts";

const org = "default";
const name = "tenants-own-name";
const token = "a-token-for-the-scraper";
const lines = [];
let p;
let id: string;
let workerUrl: string;
let health;

const get = (url: string, bearer = token) =>
  fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${bearer}` } });
const scrape = async (url = p.url) => (await get(url)).text();

/** A scrape that Valkey answers late is passed over, since it would raise an alert of its own. */
function untilSeries(wanted: Record<string, unknown>): Promise<string> {
  return eventually(async () => {
    const text = await scrape();
    expect(seriesOf(text)).toMatchObject({ 'airfield_dependency_up{dependency="valkey"}': 1, ...wanted });
    return text;
  });
}

beforeAll(async () => {
  p = await startPlatform({
    worker: false,
    logTo: { write: (line) => lines.push(JSON.parse(line)) },
    settings: {
      AIRFIELD_LOG_LEVEL: "debug",
      AIRFIELD_METRICS_TOKEN: token,
      AIRFIELD_DELETION_STUCK_AFTER: "1s",
      AIRFIELD_HOOK_ALLOW_CIDRS: "127.0.0.0/8",
    },
  });
  health = serveHealth(p.startWorker().services, 0, "127.0.0.1");
  await once(health, "listening");
  workerUrl = `http://127.0.0.1:${health.address().port}`;
  ({ id } = await p.api.clusters.create.mutate({ org, name }));
  await p.ready(name);
});
afterAll(async () => {
  health?.close();
  await p?.close();
});

describe("a healthy platform with one replica of everything", () => {
  it("raises no alert", async () => {
    await expectAlerts(await untilSeries({ 'airfield_clusters{phase="Ready"}': 1 }), []);
  });

  it("names no tenant, whatever is asked of it", async () => {
    await fetch(`${p.url}/api/v1/orgs/${org}/clusters/${name}`, { method: "PURGE" });
    for (const url of [p.url, workerUrl]) expect(await scrape(url)).not.toMatch(new RegExp(`${name}|${id}|PURGE`));
  });

  it("writes metrics of its own that promtool finds no fault with", async () => {
    const own = (await scrape()).split("\n").filter((line) => /^(# \w+ )?airfield_/.test(line));
    expect(await promtool(["check", "metrics"], `${own.join("\n")}\n`)).toEqual({ passed: true, output: "" });
  });

  it("shows them only for the token, which an operator's does not replace", async () => {
    for (const url of [p.url, workerUrl]) {
      const answers = [await fetch(`${url}/metrics`), await get(url, p.token), await get(url)];
      expect(answers.map(({ status }) => status)).toEqual([401, 401, 200]);
    }
    const open = metricsHandler({ ...p.core, settings: { ...p.core.settings, AIRFIELD_METRICS_TOKEN: undefined } });
    expect((await open(new Request(`${p.url}/metrics`))).status).toBe(200);
  });

  it("counts once for scrapes at the same time, and leaves out what Postgres does not tell", async () => {
    const count = vi.spyOn(p.core.store.troubles, "count").mockRejectedValue(new Error("down"));
    onTestFinished(() => count.mockRestore());
    const handle = metricsHandler(p.core);
    const request = new Request(`${p.url}/metrics`, { headers: { authorization: `Bearer ${token}` } });
    const [answer] = await Promise.all([handle(request), handle(request), handle(request)]);
    expect(count).toHaveBeenCalledOnce();
    const text = await answer.text();
    expect(text).not.toContain("airfield_clusters");
    await expectAlerts(text, ["DependencyDown"]);
  });
});

describe("the log", () => {
  it("leads from an answer's request id to the cluster, and on to the worker's lines", async () => {
    const answer = await fetch(`${p.url}/api/v1/orgs/${org}/clusters/${name}`, {
      method: "PATCH",
      headers: { authorization: `Bearer ${p.token}` },
      body: JSON.stringify({ labels: { team: "web" } }),
    });
    const requestId = answer.headers.get("x-request-id");
    expect(lines.filter((line) => line.requestId === requestId)).toMatchObject([
      { level: "info", procedure: "clusters.update", clusterId: id, outcome: "OK", actorId: expect.any(String) },
    ]);
    expect(lines.find(({ procedure }) => procedure === "clusters.create")).toMatchObject({ clusterId: id });
    expect(lines.find(({ to }) => to === "Ready")).toMatchObject({ level: "info", clusterId: id });
    expect(JSON.stringify(lines)).not.toContain(p.token);
  });

  it("has both ids where a worker fails at what a request asked", async () => {
    const logs = vi.spyOn(p.runtime, "logs").mockRejectedValue(new Error("The disk is gone."));
    onTestFinished(() => logs.mockRestore());
    await expect(p.api.clusters.logs.query({ org, name, component: "apiServer" })).rejects.toThrow("its log has");
    const { requestId } = lines.find(({ procedure }) => procedure === "clusters.logs");
    expect(requestId).toMatch(/^q/);
    expect(lines.find(({ error }) => error?.message === "The disk is gone.")).toMatchObject({
      requestId,
      clusterId: id,
    });
  });
});

describe("trouble", () => {
  it("that has built up over time raises its alerts", async () => {
    const url = `http://127.0.0.1:${await freePort()}/`;
    await p.api.admin.hooks.create.mutate({ url });
    await p.api.hooks.create.mutate({ org, url });
    await p.api.clusters.update.mutate({ org, name, spec: { deletion: { policy: "wait" } } });
    await p.ready(name);
    await p.stopWorkers();
    await p.sql(`
      UPDATE "Delivery" SET "queuedAt" = now() - interval '1 hour';
      UPDATE "Credential" SET "issuedAt" = now() - interval '80 days', "notAfter" = now() + interval '10 days'
        WHERE name = 'api-server';
      UPDATE "Credential" SET "issuedAt" = now() - interval '70 days', "notAfter" = now() + interval '20 days'
        WHERE name = 'kubelet-client';
      UPDATE "Credential" SET "issuedAt" = now() - interval '3630 days', "notAfter" = now() + interval '20 days'
        WHERE name IN ('cluster-ca', 'people-ca');
      UPDATE "Datastore" SET health = health || '{"sizeBytes": 85, "quotaBytes": 100}';
      INSERT INTO "Disruption" SELECT 'd' || n, '${id}', 'api-server/1', 1, now() FROM generate_series(1, 5) n;
      UPDATE "Cluster" SET status = jsonb_set(status, '{conditions,0,reason}', '"ReissueBudgetSpent"')`);
    const text = await untilSeries({
      'airfield_certificates_expiring{kind="leaf"}': 1,
      'airfield_certificates_expiring{kind="authority"}': 2,
      'airfield_budgets_spent{budget="reissue"}': 1,
      'airfield_budgets_spent{budget="restart"}': 0,
      'airfield_hook_deliveries_pending{scope="organization"}': expect.toSatisfy((count) => count > 0),
      'airfield_queue_workers{queue="provision"}': 0,
    });
    await expectAlerts(text, ["CertificateNearExpiry", "BudgetSpent", "DatastoreFilling", "HookBacklog", "NoWorker"]);
    await p.sql(`DELETE FROM "Hook"`);
  });

  it("with a datastore raises the alert of a stuck deletion, then that of its orphans, then none", async () => {
    await p.api.clusters.delete.mutate({ org, name });
    await p.etcd.stop();
    await p.sql(`UPDATE "Datastore" SET health = health || '{"quotaBytes": null}'`);
    p.startWorker();
    const up = 'airfield_datastore_up{datastore="local"}';
    const stuck = await untilSeries({ airfield_deletions_stuck: 1, airfield_deletions_unfinished: 1, [up]: 0 });
    await expectAlerts(stuck, ["DeletionStuck", "DatastoreUnhealthy"]);
    // It can be stuck while its processes still end, and the last test needs a step that was blocked.
    await untilCause(p, { id }, "refused");

    await p.api.admin.deletions.orphan.mutate({ id, reason: "It is down", confirm: name });
    await untilGone(p, { id });
    await expectAlerts(await untilSeries({ airfield_deletions_stuck: 0 }), ["OrphansOpen", "DatastoreUnhealthy"]);

    await p.etcd.start();
    await expectAlerts(await untilSeries({ 'airfield_orphans{state="open"}': 0, [up]: 1 }), []);
  });
});

it("exports every metric that an alert or the dashboard names", async () => {
  await p.api.admin.regions.update.mutate({ region: "local", maxClusters: 5 });
  const web = await untilSeries({ 'airfield_region_max_clusters{region="local"}': 5 });
  const exported = Object.keys(seriesOf(web + (await scrape(workerUrl)))).map((series) => series.split("{")[0]);
  expect(metricsInQueries()).toContain("airfield_steps_blocked_total");
  expect(metricsInQueries().filter((metric) => !exported.includes(metric))).toEqual([]);
});
