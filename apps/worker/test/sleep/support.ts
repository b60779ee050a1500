import { eventually } from "@airfield/testkit";
import { org, statusOf } from "../support.ts";

const periodicTasks = ["RESYNC", "DRIFT", "DIAGNOSIS", "STORAGE", "TOMBSTONE", "DATASTORE_CHECK"];

/** Every task each second, but for the usage report, which has to read and write. */
export const oftenSettings = {
  ...Object.fromEntries(periodicTasks.map((task) => [`AIRFIELD_${task}_INTERVAL`, "1s"])),
  AIRFIELD_USAGE_REPORT_INTERVAL: "24h",
};

/** Waits until the cluster sleeps and has nothing left to prepare. */
export function untilAsleep(platform, name) {
  return eventually(async () => {
    const cluster = await platform.api.clusters.get.query({ org, name });
    const { phase, preparedGeneration, steps, rotation } = cluster.status;
    if (phase === "Sleeping" && preparedGeneration === cluster.generation && steps.length === 0 && !rotation)
      return cluster;
    throw new Error(`${name} is not asleep: ${JSON.stringify(cluster.status, null, 1)}`);
  });
}

export async function sleepOf(platform, name) {
  return (await statusOf(platform, name)).sleep;
}

export async function openMeters(platform, clusterId) {
  const text = `SELECT meter FROM "UsageInterval" WHERE "clusterId" = $1 AND "endedAt" IS NULL ORDER BY meter`;
  return (await platform.sql(text, [clusterId])).map(({ meter }) => meter);
}
