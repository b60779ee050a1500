import { eventually } from "@airfield/testkit";
import { expect, it, onTestFinished } from "vitest";
import { createTenant, org, startLightPlatform } from "../datastores/support.ts";
import { statusOf } from "../support.ts";

it("holds an upgrade whose backup fails, says why, and goes on when told to do without", async () => {
  const p = await startLightPlatform();
  onTestFinished(() => p.close());
  const versions = new Set();
  function apply(bundle, epoch) {
    for (const { version } of bundle.processes) versions.add(version);
    return p.runtime.apply(bundle, epoch);
  }
  const { services } = p.startWorker({ runtime: { ...p.runtime, apply } });
  services.backupFolder = undefined;
  const { id, name } = await createTenant(p, "shop", { spec: { version: "1.33" } });
  // Stand-in processes never get Ready, which is when a version is recorded as running.
  const epoch = await p.core.store.leases.seize(id, "the test", 60);
  await p.sql(`UPDATE "Cluster" SET "lastGoodSpec" = spec, status = status || '{"version": "1.33.4"}'`);
  await p.core.store.leases.extend(id, epoch, 0);

  await p.api.clusters.update.mutate({ org, name, spec: { version: "1.34" }, force: true });
  await eventually(async () => {
    const { message } = (await statusOf(p, name)).steps.find(({ state }) => state === "blocked");
    expect(message).toMatch(/backup before the upgrade failed.*AIRFIELD_BACKUP_URL.*beforeUpgrade/);
  });
  expect([...versions]).toEqual(["1.33.4"]);

  await p.api.clusters.update.mutate({ org, name, spec: { backups: { beforeUpgrade: false } } });
  await eventually(() => versions.has("1.34.3"));
});
