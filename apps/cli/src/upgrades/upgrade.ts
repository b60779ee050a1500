import type { Command } from "commander";
import { clusterOverview } from "../clusters/describe.ts";
import { describePlan, withDryRun } from "../clusters/plan.ts";
import { awaitCluster } from "../clusters/waiting.ts";
import { connectToOrg, leaf, type OrgConnection, patienceOf, print, progress, warn, withWait } from "../frame/index.ts";

interface UpgradeFlags {
  version?: string;
  force?: boolean;
  dryRun?: boolean;
}

async function followingVersion({ api, org }: OrgConnection, name: string): Promise<string> {
  const { minorsBetween } = await import("@airfield/domain");
  const [{ spec, status }, { versions }] = await Promise.all([
    api.clusters.get.query({ org, name }),
    api.platform.info.query(),
  ]);
  const running = status.version ?? spec.version;
  const next = versions.find((version) => minorsBetween(running, version) === 1);
  if (next === undefined) progress(`Kubernetes ${running} is the newest version on offer.`);
  return next ?? running;
}

async function upgrade(name: string, { version, force, dryRun }: UpgradeFlags, command: Command): Promise<void> {
  const patience = await patienceOf(command);
  const connection = await connectToOrg(command);
  const spec = { version: version ?? (await followingVersion(connection, name)) };
  const request = { org: connection.org, name, spec, force, dryRun };
  const { warnings, plan, previewDigest: _, ...updated } = await connection.api.clusters.update.mutate(request);
  warn(...warnings);
  if (dryRun) return print(command, { ...updated, warnings, plan }, () => describePlan(plan, true));
  progress(describePlan(plan, false));
  const cluster = await awaitCluster(connection, updated, patience);
  await print(command, { ...cluster, warnings, plan }, () => clusterOverview(cluster));
}

export function addUpgrade(parent: Command): void {
  const command = leaf(parent, "upgrade <name>", "Move a cluster to the next minor of Kubernetes", [
    "airfield cluster upgrade shop --dry-run",
    "airfield cluster upgrade shop --version 1.34 --wait",
  ])
    .option("--version <version>", "the version; by default the minor after the running one")
    .option("--force", "go ahead although removed APIs were used, or nodes that are not Ready are too old");
  withDryRun(withWait(command, "no process of the old version is left")).action(upgrade);
}
