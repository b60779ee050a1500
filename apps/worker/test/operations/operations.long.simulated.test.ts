import { metricsHandler } from "@airfield/api";
import { freePort, promtool } from "@airfield/testkit";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { name, ref, simulateCluster } from "../simulated-cluster.ts";
import { org } from "../support.ts";
import { expectAlerts, seriesOf } from "./support.ts";

let sim;
let id: string;
let lines;

const metricsToken = "a-token-for-the-scraper";
const request = new Request("http://localhost/metrics", { headers: { authorization: `Bearer ${metricsToken}` } });
// A new handler each time, since one keeps its figures for a moment of real time.
const scrape = async () => (await metricsHandler(sim.core)(request)).text();
const expectAlertsNow = (text: string, names: string[]) => expectAlerts(text, names, sim.clock.now());

async function start(spec = {}, options = {}): Promise<void> {
  lines = [];
  ({ sim, id } = await simulateCluster(spec, {
    logTo: { write: (line) => lines.push(JSON.parse(line)) },
    settings: {
      AIRFIELD_LOG_LEVEL: "debug",
      AIRFIELD_METRICS_TOKEN: metricsToken,
      AIRFIELD_DELETION_STUCK_AFTER: "1m",
      AIRFIELD_HOOK_ALLOW_CIDRS: "127.0.0.0/8",
    },
    ...options,
  }));
}

async function scrapeWith(wanted: Record<string, unknown>): Promise<string> {
  const text = await scrape();
  expect(seriesOf(text)).toMatchObject(wanted);
  return text;
}

describe("a healthy platform with one replica of everything", () => {
  it("raises no alert", async () => {
    await start();
    await expectAlertsNow(await scrapeWith({ 'airfield_clusters{phase="Ready"}': 1 }), []);
  });

  it("writes metrics of its own that promtool finds no fault with", async () => {
    await start();
    const own = (await scrape()).split("\n").filter((line) => /^(# \w+ )?airfield_/.test(line));
    expect(await promtool(["check", "metrics"], `${own.join("\n")}\n`)).toEqual({ passed: true, output: "" });
  });

  it("counts once for scrapes at the same time, and leaves out what Postgres does not tell", async () => {
    await start();
    const count = vi.spyOn(sim.core.store.troubles, "count").mockRejectedValue(new Error("down"));
    onTestFinished(() => count.mockRestore());
    const handle = metricsHandler(sim.core);
    const [answer] = await Promise.all([handle(request), handle(request), handle(request)]);
    expect(count).toHaveBeenCalledOnce();
    const text = await answer.text();
    expect(text).not.toContain("airfield_clusters");
    await expectAlertsNow(text, ["DependencyDown"]);
  });
});

describe("the log", () => {
  it("leads from an answer's request id to the cluster, and on to the worker's lines", async () => {
    await start();
    const answer = await fetch(`${sim.url}/api/v1/orgs/${org}/clusters/${name}`, {
      method: "PATCH",
      headers: { authorization: `Bearer ${sim.token}` },
      body: JSON.stringify({ labels: { team: "web" } }),
    });
    const requestId = answer.headers.get("x-request-id");
    expect(lines.filter((line) => line.requestId === requestId)).toMatchObject([
      { level: "info", procedure: "clusters.update", clusterId: id, outcome: "OK", actorId: expect.any(String) },
    ]);
    expect(lines.find(({ procedure }) => procedure === "clusters.create")).toMatchObject({ clusterId: id });
    expect(lines.find(({ to }) => to === "Ready")).toMatchObject({ level: "info", clusterId: id });
    expect(JSON.stringify(lines)).not.toContain(sim.token);
  });
});

describe("trouble", () => {
  it("that has built up over time raises its alerts", async () => {
    await start();
    const url = `http://127.0.0.1:${await freePort()}/`;
    await sim.api.admin.hooks.create.mutate({ url });
    await sim.api.hooks.create.mutate({ org, url });
    await sim.api.clusters.update.mutate({ org, name, spec: { timeZone: "Europe/Berlin" } });
    await sim.ready(name);
    await sim.stopWorkers();
    await sim.sql(`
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
    const text = await scrapeWith({
      'airfield_certificates_expiring{kind="leaf"}': 1,
      'airfield_certificates_expiring{kind="authority"}': 2,
      'airfield_budgets_spent{budget="reissue"}': 1,
      'airfield_budgets_spent{budget="restart"}': 0,
      'airfield_hook_deliveries_pending{scope="organization"}': expect.toSatisfy((count) => count > 0),
      'airfield_queue_workers{queue="provision"}': 0,
    });
    await expectAlertsNow(text, [
      "CertificateNearExpiry",
      "BudgetSpent",
      "DatastoreFilling",
      "HookBacklog",
      "NoWorker",
    ]);
  });

  it("with a datastore raises the alert of a stuck deletion, then that of its orphans, then none", async () => {
    await start({ deletion: { policy: "wait" } }, { etcd: {} });
    await sim.api.clusters.delete.mutate(ref);
    await sim.etcd.stop();
    await sim.advance("2m", { every: "1m" });
    const up = 'airfield_datastore_up{datastore="local"}';
    const stuck = await scrapeWith({ airfield_deletions_stuck: 1, airfield_deletions_unfinished: 1, [up]: 0 });
    await expectAlertsNow(stuck, ["DeletionStuck", "DatastoreUnhealthy"]);

    await sim.api.admin.deletions.orphan.mutate({ id, reason: "It is down", confirm: name });
    await sim.settle();
    await expectAlertsNow(await scrapeWith({ airfield_deletions_stuck: 0 }), ["OrphansOpen", "DatastoreUnhealthy"]);

    await sim.etcd.start();
    await sim.advance("10m", { every: "5m" });
    await expectAlertsNow(await scrapeWith({ 'airfield_orphans{state="open"}': 0, [up]: 1 }), []);
  });
});
