import { simulate } from "@airfield/testkit/simulation";
import { expect, it } from "vitest";
import { createTenant } from "../datastores/simulated.ts";
import { etcdctl, inStore } from "../datastores/support.ts";
import { cluster, name, raiseRevision, simulateMove } from "./moves.ts";
import { after, expectEnded, recordEffects } from "./simulated.ts";
import { rightsOf } from "./support.ts";

it("refuses a move or a drain that has nowhere to go, and changes nothing", async () => {
  const sim = await simulate();
  const { moves } = sim.api.admin;
  await createTenant(sim, name);
  await expect(moves.start.mutate({ cluster })).rejects.toThrow(/No other datastore/);
  await expect(moves.start.mutate({ cluster, to: "local" })).rejects.toThrow(/^to: .* on datastore local already/);
  await expect(moves.drain.mutate({ datastore: "local", to: "local" })).rejects.toThrow(/^to: /);
  await expect(moves.drain.mutate({ datastore: "local" })).rejects.toThrow(/No cluster of .* No other datastore/);
  const { datastores } = sim.api.admin;
  expect(await datastores.get.query({ datastore: "local" })).toMatchObject({ state: "active" });
  await expect(datastores.remove.mutate({ datastore: "local" })).rejects.toThrow(/Drain it.*default\/shop\.$/);
});

it("refuses too large a gap in revisions with an estimate and a way forward, before any pause", async () => {
  const { sim, shop, east, start } = await simulateMove();
  await raiseRevision(sim, shop);
  const effects = recordEffects(sim);
  await start({ maxRevisionGap: 3 });
  const { transfer, datastore } = await expectEnded(sim, name, "failed");
  expect(transfer.message).toMatch(
    /east is \d+ revisions behind, which takes about \d+s .*limit is 3\. .*--max-revision-gap.*--bump-revision \d+/,
  );
  expect(effects).not.toContain("freeze the placement");
  expect(datastore.name).toBe("local");
  expect(await inStore(east)).toEqual([]);
});

it("rolls back when the copy differs from the source", async () => {
  const { sim, shop, east, start } = await simulateMove();
  after(sim, "copy a page", async () => {
    const [copy] = await sim.sql(`SELECT prefix FROM "Placement" WHERE NOT active`);
    await etcdctl(east, "put", `${copy.prefix}stale`, "left over");
  });
  await start();
  const { transfer, datastore } = await expectEnded(sim, name, "failed");
  expect(transfer.message).toMatch(/differs from what was written/);
  expect(datastore).toEqual({ name: "local", prefix: shop.prefix });
  expect(await rightsOf(sim.etcd, shop.prefix)).toEqual(["read and write"]);
  expect(await inStore(east)).toEqual([]);
});
