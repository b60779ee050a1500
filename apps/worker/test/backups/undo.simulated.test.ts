import { simulate } from "@airfield/testkit/simulation";
import { describe, expect, it } from "vitest";
import { createTenant, expectGone, remove } from "../datastores/simulated.ts";
import { eventsOf } from "../datastores/support.ts";
import { org } from "../support.ts";
import { after, backUp, expectBackup, expectEnded, restore } from "./simulated.ts";
import { storedUnder } from "./support.ts";
import { backupsOf, keysOf, messagesOf, name, put, ref } from "./undo.ts";

describe("a deletion", () => {
  it("finishes an accepted backup, takes a last one once stopped, and the cluster comes back whole", async () => {
    const sim = await simulate();
    const { api } = sim;
    const endpoint = { hostname: "shop.example.test", extraSans: ["also.example.test"] };
    const shop = await createTenant(sim, name, { spec: { endpoint, timeZone: "Asia/Tokyo" } });
    await api.clusters.update.mutate({ ...ref, labels: { tier: "gold" } });
    await api.clusters.sleep.mutate(ref);
    await sim.settle();
    const { spec } = await api.clusters.update.mutate({ ...ref, spec: { extraArgs: { apiServer: ["--v=3"] } } });
    const accepted = await api.backups.create.mutate(ref);
    after(sim, "stopControlPlane", () => put(sim, shop, "last"));
    await remove(sim, name);
    await expectGone(sim, shop);
    await expectBackup(sim, accepted.id);
    expect(await messagesOf(sim, shop, "backup.completed")).toHaveLength(2);
    const [final] = await backupsOf(sim, shop, "deletion");
    expect((await eventsOf(sim, shop)).at(-1)).toMatchObject({ type: "cluster.deleted", data: { backupId: final.id } });

    const back = await api.backups.restoreAsNew.mutate({ org, id: final.id, name });
    await expectEnded(sim, name);
    expect(back).toMatchObject({ labels: { tier: "gold" }, spec: { ...spec, region: "local" } });
    expect(await keysOf(sim, back)).toEqual(expect.arrayContaining(["data", "last"]));
    const twin = await api.backups.restoreAsNew.mutate({ org, id: final.id, name: "twin" });
    expect(twin.spec.endpoint.hostname).toBeNull();
  });
});

describe("a restore in place", () => {
  it("can be undone for a week", async () => {
    const sim = await simulate();
    const shop = await createTenant(sim, name);
    const { id } = await backUp(sim, name);
    await sim.api.backups.restore.mutate({ ...ref, backupId: id });
    after(sim, "note the freeze", () => put(sim, shop, "last"));
    const { undoBackupId } = (await expectEnded(sim, name)).transfer;
    expect(await keysOf(sim, shop)).not.toContain("last");
    await sim.advance("1s");
    await restore(sim, name, undoBackupId);
    expect(await keysOf(sim, shop)).toContain("last");

    await sim.advance("167h");
    expect(await backupsOf(sim, shop, "restore")).toHaveLength(2);
    await sim.advance("1h");
    expect(await backupsOf(sim, shop, "restore")).toEqual([]);
  });

  it("keeps a sleeping cluster's data until the new has served, and lets it sleep on", async () => {
    const sim = await simulate();
    const shop = await createTenant(sim, name);
    const { id } = await backUp(sim, name);
    await sim.data(shop.id).put({ newest: "write" });
    await sim.api.clusters.sleep.mutate(ref);
    await sim.settle();
    let broken = true;
    const isOnCopy = ({ component, args }) => broken && component === "apiServer" && !args.join().includes(shop.user);
    sim.runtime.failStarts(isOnCopy, "Error: it cannot read the data");
    await sim.api.backups.restore.mutate({ ...ref, backupId: id });
    await sim.advance("1m", { every: "10s" });
    expect(await expectEnded(sim, name, "failed")).toMatchObject({ phase: "Sleeping" });
    expect(await storedUnder(sim.etcd, shop.prefix)).toHaveProperty("newest");

    broken = false;
    expect(await restore(sim, name, id)).toMatchObject({ phase: "Sleeping" });
    expect(sim.runtime.processes(shop.id, "apiServer")).toEqual([]);
  });
});
