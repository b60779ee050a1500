import { sameJson } from "@airfield/domain";
import { KubernetesError, refOf } from "@airfield/k8s";
import { checkHistories } from "./careful-property.ts";
import { org } from "./tenant.ts";

/** The two refusals that the histories count on, which the simulated tenant does not have. */
function validate(objects, { method, body }) {
  if (body?.spek) throw new KubernetesError(400, "BadRequest", 'unknown field "spek"');
  const live = method === "PATCH" && body?.immutable && objects.get(refOf(body));
  if (live && !sameJson(live.data, body.data)) throw new KubernetesError(422, "Invalid", "data: field is immutable");
}

/** A sleep on the simulation's clock would let its own worker run, unwatched. */
function withoutDriving(clock) {
  let sleptMs = 0;
  return {
    now: () => new Date(clock.now().getTime() + sleptMs),
    async sleep(ms, signal) {
      if (signal) await clock.sleep(ms, signal);
      else sleptMs += ms;
    },
  };
}

export async function checkSimulatedHistories(sim, parameters) {
  const { id } = await sim.api.clusters.get.query({ org, name: "shop" });
  const tenant = sim.tenant(id);
  const stop = tenant.intercept((request) => validate(tenant.objects, request));
  const services = { ...sim.workers()[0].services, clock: withoutDriving(sim.clock) };
  const world = { platform: sim, services, clusterId: id, rounds: 8, pause() {} };
  return checkHistories(world, parameters).finally(stop);
}
