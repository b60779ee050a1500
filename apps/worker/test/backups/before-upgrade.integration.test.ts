import { eventually, startEtcd } from "@airfield/testkit";
import { expect, it, onTestFinished } from "vitest";
import { createTenant, org, startLightPlatform } from "../datastores/support.ts";
import { statusOf } from "../support.ts";

it("holds an upgrade whose backup fails, says why, lets no move stop it, and goes on when told to do without", async () => {
  const [p, east] = await Promise.all([startLightPlatform(), startEtcd()]);
  onTestFinished(() => Promise.all([p.close(), east.close()]));
  const versions = new Set();
  function apply(bundle, epoch) {
    for (const { version } of bundle.processes) versions.add(version);
    return p.runtime.apply(bundle, epoch);
  }
  const upgrade = () => p.api.clusters.update.mutate({ org, name, spec: { version: "1.34" }, force: true });
  const afterEffect = async (effect) => void (effect === "copy a page" && (await upgrade()));
  const { services } = p.startWorker({ runtime: { ...p.runtime, apply }, afterEffect });
  services.backupFolder = undefined;
  const { id, name } = await createTenant(p, "shop", { spec: { version: "1.33" } });
  // Stand-in processes never get Ready, which is when a version is recorded as running.
  const epoch = await p.core.store.leases.seize(id, "the test", 60);
  await p.sql(`UPDATE "Cluster" SET "lastGoodSpec" = spec, status = status || '{"version": "1.33.4"}'`);
  await p.core.store.leases.extend(id, epoch, 0);

  await p.api.admin.datastores.add.mutate({ name: "east", ...east.connection });
  await p.api.admin.moves.start.mutate({ cluster: id });
  await eventually(async () => expect((await statusOf(p, name)).transfer.phase).toMatch(/starting|failed/));
  expect((await statusOf(p, name)).transfer.message).toMatch(/waits for its upgrade to 1.34.3/);
  await expect(p.api.admin.moves.start.mutate({ cluster: id })).rejects.toThrow(/waits for its upgrade/);
  await eventually(async () => {
    const { message } = (await statusOf(p, name)).steps.find(({ state }) => state === "blocked");
    expect(message).toMatch(/backup before the upgrade failed.*AIRFIELD_BACKUP_URL.*beforeUpgrade/);
  });
  expect([...versions]).toEqual(["1.33.4"]);

  await p.api.clusters.update.mutate({ org, name, spec: { backups: { beforeUpgrade: false } } });
  await eventually(() => versions.has("1.34.3"));
});
