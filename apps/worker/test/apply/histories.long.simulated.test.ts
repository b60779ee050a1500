import { simulate } from "@airfield/testkit/simulation";
import { expect, it } from "vitest";
import { checkSimulatedHistories } from "./simulated-histories.ts";
import { org } from "./tenant.ts";

it.each([1, 2, 3, 4])(
  "deletes nothing that is named and loses track of nothing, through random revisions and crashes (seed %i)",
  async (seed) => {
    const sim = await simulate();
    await sim.api.clusters.create.mutate({ org, name: "shop" });
    await sim.ready("shop");
    const totals = await checkSimulatedHistories(sim, { seed, numRuns: 35, endOnFailure: true });
    expect(Math.min(...Object.values(totals)), JSON.stringify(totals)).toBeGreaterThan(20);
  },
  600_000,
);
