import { once } from "node:events";
import { connect } from "node:net";
import { eventually, startPlatform, tenantClient } from "@airfield/testkit";
import { eventsOf, kubeconfigOf, org } from "../support.ts";
import { untilAsleep } from "./support.ts";

/** A platform whose waker holds clients for long, and whose worker a test can pause. */
export async function startWakingPlatform() {
  const platform = await startPlatform({
    worker: false,
    settings: { AIRFIELD_WAKE_HOLD: "2m", AIRFIELD_DRIFT_INTERVAL: "1s", AIRFIELD_DIAGNOSIS_INTERVAL: "1s" },
  });
  let afterEffect = (_effect, _clusterId) => {};

  async function restartWorker(settings = {}) {
    await platform.stopWorkers();
    platform.startWorker({
      settings: { ...platform.workerOptions.settings, ...settings },
      afterEffect: (effect, clusterId) => afterEffect(effect, clusterId),
    });
    // A worker's start is not awaited.
    for (const listener of await platform.sql(`SELECT host, port FROM "WakerPort"`)) {
      await eventually(async () => {
        const silent = connect(listener);
        await once(silent, "connect").finally(() => silent.destroy());
      });
    }
  }

  /** Holds the worker just after an effect on a cluster, until `resume`. */
  function pauseAfter(wanted, id) {
    const [reached, resumed] = [Promise.withResolvers(), Promise.withResolvers()];
    afterEffect = (effect, clusterId) => {
      if (effect !== wanted || clusterId !== id) return;
      afterEffect = () => {};
      reached.resolve();
      return resumed.promise;
    };
    return { reached: reached.promise, resume: resumed.resolve };
  }

  /** A cluster that has never run, and that a connection wakes. */
  async function createSleeper(name) {
    const { id } = await platform.api.clusters.create.mutate({
      org,
      name,
      asleep: true,
      spec: { sleep: { wakeOnConnect: true } },
    });
    await untilAsleep(platform, name);
    const kubeconfig = await kubeconfigOf(platform, name);
    const send = (...request) => tenantClient(kubeconfig, { timeoutMs: 120_000 }).send(...request);
    const wakes = async () => (await eventsOf(platform, id, "cluster.wake_requested")).length;
    return { id, send, wakes };
  }

  await restartWorker();
  return { ...platform, restartWorker, pauseAfter, createSleeper };
}
