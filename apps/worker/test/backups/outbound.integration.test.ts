import { randomBytes } from "node:crypto";
import { Readable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { locationForNewBackups, withTarget } from "@airfield/reconciler";
import { readTunableSettings } from "@airfield/settings";
import { sendMeterEvent } from "@airfield/stripe";
import { afterEach, expect, it, vi } from "vitest";
import { serveTls, startProxy, startRegionalS3 } from "./outbound.ts";

afterEach(() => void vi.unstubAllEnvs());

function workerWith(bucket, { endpoint }, region) {
  const settings = readTunableSettings({
    AIRFIELD_BACKUP_URL: `s3://${bucket}/tenants`,
    AIRFIELD_BACKUP_S3_ENDPOINT: endpoint,
    AIRFIELD_BACKUP_S3_REGION: region,
    AIRFIELD_BACKUP_S3_ACCESS_KEY_ID: "id",
    AIRFIELD_BACKUP_S3_SECRET_ACCESS_KEY: "secret",
  });
  return { settings };
}

/** Gives the location that the backup would remember. */
async function put(worker, content) {
  const location = locationForNewBackups(worker);
  await withTarget(worker, location, (target) => target.put("file", Readable.from([Buffer.from(content)])));
  return location;
}

const get = (worker, location, as = text) => withTarget(worker, location, (target) => as(target.get("file")));

function useProxy({ url }, except = "") {
  for (const name of ["HTTPS_PROXY", "https_proxy"]) vi.stubEnv(name, url);
  for (const name of ["NO_PROXY", "no_proxy"]) vi.stubEnv(name, except);
}

it("finds a bucket's region where the service tells it, also for backups that remember none", async () => {
  const s3 = await startRegionalS3({ paris: "eu-west-3", tokyo: "ap-northeast-1" }, { redirects: true });
  const location = await put(workerWith("paris", s3), "first");
  const later = workerWith("tokyo", s3, "ap-northeast-1");
  expect([await get(later, location), await get(later, "s3://paris/tenants")]).toEqual(["first", "first"]);
  await withTarget(later, location, (target) => target.remove("file"));
  expect(s3.objects.size).toBe(0);
});

it("reads older backups after a move to a region with another endpoint, and follows a renamed endpoint", async () => {
  const north = await startRegionalS3({ backups: "north" }, { redirects: false });
  const south = await startRegionalS3({ backups: "south" }, { redirects: false });
  const location = await put(workerWith("backups", north, "north"), "first");
  const moved = workerWith("backups", south, "south");
  expect([await get(moved, await put(moved, "second")), await get(moved, location)]).toEqual(["second", "first"]);

  const renamed = await startRegionalS3({ backups: "north" }, { redirects: false });
  renamed.objects.set("/backups/tenants/file", "under a new name");
  expect(await get(workerWith("backups", renamed, "north"), location)).toBe("under a new name");
});

it("reaches S3 through HTTPS_PROXY, with large uploads too, unless NO_PROXY names it", async () => {
  const worker = workerWith("backups", await startRegionalS3({ backups: "us-east-1" }, { redirects: true }));
  const proxy = await startProxy();
  useProxy(proxy, "127.0.0.1");
  await put(worker, "direct");
  expect(proxy.sentBytes).toBe(0);
  useProxy(proxy);
  const content = randomBytes(3_000_000);
  expect((await get(worker, await put(worker, content), buffer)).equals(content)).toBe(true);
  expect(proxy.sentBytes).toBeGreaterThan(content.length);
});

it("reaches Stripe through HTTPS_PROXY, unless NO_PROXY names it", async () => {
  const received = [];
  const url = await serveTls(async (request, response) => {
    received.push(new URLSearchParams(await text(request)).get("identifier"));
    response.end("{}");
  });
  const proxy = await startProxy();
  async function report(id) {
    const event = { id, eventName: "seconds", customerId: "cus_1", value: 1n, timestamp: new Date(0), attempts: 1 };
    await sendMeterEvent({ secretKey: "sk_test_key", apiUrl: url }, event);
  }
  useProxy(proxy, "127.0.0.1");
  await report("direct");
  expect(proxy.sentBytes).toBe(0);
  useProxy(proxy);
  await report("proxied");
  expect(proxy.sentBytes).toBeGreaterThan(0);
  expect(received).toEqual(["direct", "proxied"]);
});
