import { KubernetesError } from "@airfield/k8s";
import { requestHandlers } from "@airfield/reconciler";
import { expect, it, vi } from "vitest";
import { simulateCluster } from "../simulated-cluster.ts";
import { configMap, manifestOf, org } from "./tenant.ts";

const labels = { env: "test" };
const maps = (count, prefix = "map") => Array.from({ length: count }, (_, index) => configMap(`${prefix}-${index}`));

it("says of each cluster that it could not ask why not, and wakes none", async () => {
  const { sim, api } = await simulateCluster();
  const ids = {};
  for (const name of ["asleep", "away", "fine"])
    ids[name] = (await api.clusters.create.mutate({ org, name, labels })).id;
  await sim.settle();
  await api.clusters.sleep.mutate({ org, name: "asleep" });
  await sim.settle();
  sim.tenant(ids.away).intercept(() => Promise.reject(new KubernetesError(503, "ServiceUnavailable", "no endpoints")));
  await api.clusters.create.mutate({ org, name: "new", labels });

  const request = { org, name: "app", selector: labels, manifest: manifestOf(configMap("one")), dryRun: true };
  expect((await api.bundles.create.mutate(request)).previews).toMatchObject([
    { cluster: "asleep", unknown: expect.stringContaining("asleep"), objects: [] },
    { cluster: "away", unknown: "The API server does not answer.", objects: [] },
    { cluster: "fine", unknown: null, objects: [{ action: "create", name: "one" }] },
    { cluster: "new", unknown: expect.stringContaining("not ready"), objects: [] },
  ]);
  await sim.settle();
  expect((await api.clusters.get.query({ org, name: "asleep" })).status.phase).toBe("Sleeping");
});

it("counts what it has no room or no time for, and lists deletions first", async () => {
  const { sim, api, id } = await simulateCluster();
  await api.bundles.create.mutate({ org, name: "app", cluster: "shop", manifest: manifestOf(...maps(2, "old")) });
  await sim.settle();
  const { previewBundle } = requestHandlers(sim.workers()[0].services);
  async function preview(limits) {
    vi.spyOn(sim.core.jobs, "ask").mockImplementationOnce((_, request) => previewBundle({ ...request, ...limits }));
    const change = { org, name: "app", manifest: manifestOf(...maps(30)), dryRun: true };
    return (await api.bundles.update.mutate(change)).previews[0];
  }

  const short = await preview({ listed: 3 });
  expect(short.objects.map(({ action }) => action)).toEqual(["delete", "delete", "create"]);
  expect(short.omitted).toEqual([{ action: "create", count: 29 }]);

  sim.tenant(id).intercept(({ method }) => method === "PATCH" && sim.clock.moveBy(10_000));
  const late = await preview();
  const untried = 32 - late.objects.length;
  expect(late.unknown).toBe(`The time for a preview ran out, and ${untried} objects were not tried.`);
});
