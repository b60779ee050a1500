import { simulate } from "@airfield/testkit/simulation";
import { addDatastore, createTenant } from "../datastores/simulated.ts";
import { org } from "../support.ts";

export const name = "shop";
export const cluster = `${org}/${name}`;

/** The cluster is on `local`, and `east` is empty. */
export async function simulateMove(options, spec) {
  const sim = await simulate(options);
  const shop = await createTenant(sim, name, { spec });
  const east = await addDatastore(sim, "east");
  const start = (more) => sim.api.admin.moves.start.mutate({ cluster, to: "east", ...more });
  return { sim, shop, east, start };
}

export function raiseRevision(sim, { id }) {
  return sim.data(id).put(Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`busy/${index}`, ""])));
}
