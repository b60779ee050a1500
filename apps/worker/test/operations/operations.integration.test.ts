import { once } from "node:events";
import { metricsHandler } from "@airfield/api";
import { eventually, startPlatform } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { serveHealth } from "../../src/health.ts";
import { org, statusOf } from "../support.ts";
import { metricsInQueries, seriesOf } from "./support.ts";

const name = "tenants-own-name";
const lines = [];
let p;
let id: string;
let workerUrl: string;
let health;

const metricsToken = "a-token-for-the-scraper";

const getMetrics = (url: string, bearer = metricsToken) =>
  fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${bearer}` } });
const scrapeAt = async (url: string) => (await getMetrics(url)).text();

// Its one cluster is blocked before any process starts.
beforeAll(async () => {
  p = await startPlatform({
    worker: false,
    logTo: { write: (line) => lines.push(JSON.parse(line)) },
    settings: { AIRFIELD_LOG_LEVEL: "debug", AIRFIELD_METRICS_TOKEN: metricsToken },
    wrapRuntime: (runtime) => ({ ...runtime, prepare: async () => ({ state: "failed", cause: "No network." }) }),
  });
  health = serveHealth(p.startWorker().services, 0, "127.0.0.1");
  await once(health, "listening");
  workerUrl = `http://127.0.0.1:${health.address().port}`;
  ({ id } = await p.api.clusters.create.mutate({ org, name }));
  await eventually(async () => (await statusOf(p, name)).steps.some(({ state }) => state === "blocked"));
});
afterAll(async () => {
  health?.close();
  await p?.close();
});

it("names no tenant in its metrics, whatever is asked of it", async () => {
  await fetch(`${p.url}/api/v1/orgs/${org}/clusters/${name}`, { method: "PURGE" });
  for (const url of [p.url, workerUrl]) expect(await scrapeAt(url)).not.toMatch(new RegExp(`${name}|${id}|PURGE`));
});

it("shows metrics only for the token, which an operator's does not replace", async () => {
  for (const url of [p.url, workerUrl]) {
    const answers = [await fetch(`${url}/metrics`), await getMetrics(url, p.token), await getMetrics(url)];
    expect(answers.map(({ status }) => status)).toEqual([401, 401, 200]);
  }
  const unset = metricsHandler({ ...p.core, settings: { ...p.core.settings, AIRFIELD_METRICS_TOKEN: undefined } });
  for (const authorization of ["", "Bearer ", "Bearer undefined"]) {
    expect((await unset(new Request(`${p.url}/metrics`, { headers: { authorization } }))).status).toBe(401);
  }
});

it("exports every metric that an alert or the dashboard names", async () => {
  await p.api.admin.regions.update.mutate({ region: "local", maxClusters: 5 });
  expect(metricsInQueries()).toContain("airfield_steps_blocked_total");
  await eventually(async () => {
    const series = seriesOf((await scrapeAt(p.url)) + (await scrapeAt(workerUrl)));
    const exported = Object.keys(series).map((each) => each.split("{")[0]);
    expect(series).toMatchObject({
      'airfield_dependency_up{dependency="valkey"}': 1,
      'airfield_region_max_clusters{region="local"}': 5,
    });
    expect(metricsInQueries().filter((metric) => !exported.includes(metric))).toEqual([]);
  });
});

it("logs the request's and the cluster's id where a worker fails at what a request asked", async () => {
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
