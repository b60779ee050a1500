import { adaptRestoredDatabase } from "@airfield/core";
import { eventually, startPlatform } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it } from "vitest";
import { configMaps } from "../support.ts";
import { bundlesOf, configMap, createTenant, org, untilBundle } from "./tenant.ts";

let platform, shop;

beforeAll(async () => {
  platform = await startPlatform();
  shop = await createTenant(platform, "shop");
}, 300_000);
afterAll(async () => {
  shop?.close();
  await platform?.close();
});

const inForce = (count) =>
  eventually(
    async () => (await platform.sql(`SELECT FROM "Revocation" WHERE "inForceAt" IS NOT NULL`)).length >= count,
    {
      timeoutMs: 120_000,
    },
  );

it("writes a bundle of a key that has expired, also after the platform is restored", async () => {
  const key = await platform.api.apiKeys.create.mutate({ org, name: "ci", role: "member" });
  const ci = platform.clientFor(key.token);
  await ci.clusters.kubeconfig.mutate(shop.ref);
  await bundlesOf(platform).create("cni", [configMap("cni")], ci);
  await untilBundle(platform, "cni", "applied");

  await platform.sql(`UPDATE "ApiKey" SET "expiresAt" = now() WHERE id = $1`, [key.id]);
  await inForce(1);
  await shop.send("DELETE", `${configMaps}/cni`);
  await shop.sync();
  await eventually(async () => (await shop.get(`${configMaps}/cni`)) !== undefined);

  await platform.stopWorkers();
  await adaptRestoredDatabase(platform.core.store, new Date());
  await platform.sql(`UPDATE "ApiKey" SET unconfirmed = false`);
  platform.startWorker();
  await inForce(2);
  await bundlesOf(platform).update("cni", [configMap("restored")]);
  const ended = await eventually(async () => {
    const [standing] = (await platform.api.bundles.get.query({ org, name: "cni" })).clusters;
    return standing.state !== "applying" && standing;
  });
  expect(ended).toMatchObject({ state: "applied", message: "" });
}, 400_000);
