import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { errorMessage } from "@airfield/domain";
import { connectSupervisor, maxTailLines, serviceNames } from "@airfield/local";
import { billingFaults, convergenceFaults, deliveryFaults, leftovers, untilRight } from "./checks.ts";
import { inflictFaults } from "./faults.ts";
import { enterOwnMounts } from "./filesystem.ts";
import { type DrillOptions, readOptions, usage } from "./options.ts";
import { ordeals } from "./ordeals.ts";
import { planFaults } from "./plan.ts";
import { openSite, type Site } from "./site.ts";
import { deleteCluster, Workload } from "./workload.ts";

async function saveLogs({ home }: Site): Promise<string> {
  const dir = mkdtempSync(join(tmpdir(), "airfield-drill-logs-"));
  const supervisor = connectSupervisor(home.dir);
  for (const name of serviceNames) {
    const lines = await supervisor.tail(name, name, maxTailLines).catch((error: unknown) => [errorMessage(error)]);
    writeFileSync(join(dir, `${name}.log`), lines.join("\n"));
  }
  return dir;
}

async function drill(site: Site, options: DrillOptions, stop: AbortSignal): Promise<boolean> {
  const { seed, durationMs } = options;
  const faults = planFaults(seed, durationMs);
  const workload = new Workload(site, seed, durationMs);
  const { clusters } = workload;
  const findings: Record<string, string[]> = {};
  function record(name: string, found: string[]): void {
    findings[name] = found;
    site.say([`${name}: ${found.length === 0 ? "ok" : "FAILED"}`, ...found].join("\n  "));
  }
  const judge = async (name: string, look: () => Promise<string[]>): Promise<void> =>
    record(name, await untilRight(look));

  const working = workload.run(options.clusters).then(
    () => [],
    (error: unknown) => [errorMessage(error)],
  );
  const freezes = await inflictFaults(site, faults, stop);
  site.say("The faults are over");
  findings.workload = await working;
  await judge("converged", () => convergenceFaults(site, clusters));
  for (const [name, ordeal] of Object.entries(ordeals)) {
    record(name, await ordeal(site, workload).catch((error: unknown) => [errorMessage(error)]));
    await judge(`converged after ${name}`, () => convergenceFaults(site, clusters));
  }
  // That stops every meter, and leaves nothing that could own what is found afterwards.
  await site.api.admin.pools.set.mutate({ size: 0 });
  for (const cluster of clusters.filter(({ deleted }) => !deleted)) await deleteCluster(site, cluster);
  await judge("nothing unowned", () => leftovers(site));
  await judge("usage adds up", () => billingFaults(site, clusters, freezes));
  await judge("events delivered", () => deliveryFaults(site, clusters));

  const passed = Object.values(findings).every(({ length }) => length === 0);
  if (!passed) site.say(`The services' logs are in ${await saveLogs(site)}`);
  const counts = { faults: faults.length, events: site.receiver.events.size, actions: workload.counts };
  console.log(JSON.stringify({ passed, ...options, ...counts, findings }));
  return passed;
}

async function main(options: DrillOptions): Promise<boolean> {
  const stop = new AbortController();
  const interrupted = Promise.withResolvers<never>();
  interrupted.promise.catch(() => undefined);
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(name, () => {
      stop.abort();
      interrupted.reject(new Error("Interrupted."));
    });
  }
  console.error(`Seed ${options.seed}. Starting a home for the drill.`);
  const site = await openSite();
  try {
    return await Promise.race([drill(site, options, stop.signal), interrupted.promise]);
  } finally {
    await site.close();
  }
}

let options: DrillOptions | undefined;
try {
  options = readOptions(process.argv.slice(2));
  enterOwnMounts();
  process.exit((await main(options)) ? 0 : 1);
} catch (error) {
  console.error(options ? errorMessage(error) : `${errorMessage(error)}\n${usage}`);
  process.exit(options ? 1 : 2);
}
