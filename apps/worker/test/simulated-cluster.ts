import { X509Certificate } from "node:crypto";
import { simulate } from "@airfield/testkit/simulation";
import { conditionOf, eventsOf, org, statusOf } from "./support.ts";

export const name = "shop";
export const ref = { org, name };

/** A simulation with one Ready cluster, and short ways to change and read that. */
export async function simulateCluster(spec = {}, options = {}) {
  const sim = await simulate(options);
  const { id } = await sim.api.clusters.create.mutate({ ...ref, spec });
  await sim.ready(name);
  const status = () => statusOf(sim, name);
  return {
    sim,
    api: sim.api,
    id,
    status,
    condition: async (type) => conditionOf(await status(), type),
    events: (type) => eventsOf(sim, id, type),
    /** Gives the answer to the request, once the system has settled. */
    async update(change, more = {}) {
      const answer = await sim.api.clusters.update.mutate({ ...ref, spec: change, ...more });
      await sim.settle();
      return answer;
    },
    /** One reconcile that nothing asked for. */
    async reconcile() {
      await sim.core.jobs.enqueue("provision", id);
      await sim.settle();
    },
    servedNames() {
      const plane = sim.runtime.planes.get(id);
      const { subjectAltName } = new X509Certificate(plane.fileOf(plane.servers[0], "tls-cert-file"));
      return subjectAltName.split(", ").map((entry) => entry.replace(/^[^:]+:/, ""));
    },
  };
}

/** Crashes a worker after each effect until the system settles, and gives the effects. `check` runs after each crash. */
export async function crashAfterEachEffect(sim, check = async () => {}) {
  const effects = [];
  // A worker that starts again may repeat an effect before it gets any further, so each is fatal once for each state.
  const fatal = new Set();
  const stop = sim.onEffect(async (effect, id, worker) => {
    const { status, rotation, upgrade } = await sim.core.store.clusters.get(id);
    const processes = sim.runtime.processes(id).map((process) => [process.id, process.state]);
    const state = JSON.stringify([effect, status.phase, rotation?.stage, upgrade?.stage, processes]);
    if (fatal.has(state)) return;
    fatal.add(state);
    effects.push(effect);
    await worker.crash();
  });
  for (await sim.settle(); sim.workers().length === 0; ) {
    await check(effects.at(-1));
    sim.startWorker();
    await sim.advance(`${sim.workerOptions.settings.AIRFIELD_LEASE_DURATION + 1}s`);
  }
  stop();
  return effects;
}
