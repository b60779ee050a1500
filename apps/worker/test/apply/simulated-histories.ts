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

export async function checkSimulatedHistories(sim, parameters) {
  const { id } = await sim.api.clusters.get.query({ org, name: "shop" });
  const tenant = sim.tenant(id);
  const stop = tenant.intercept((request) => validate(tenant.objects, request));
  const [{ services }] = sim.workers();
  const world = { platform: sim, services, clusterId: id, rounds: 8, pause() {} };
  return checkHistories(world, parameters).finally(stop);
}
