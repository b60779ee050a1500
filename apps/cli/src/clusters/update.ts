import { type Command, Option } from "commander";
import {
  connectToOrg,
  leaf,
  type OrgConnection,
  patienceOf,
  print,
  progress,
  RefusedInput,
  warn,
  wholeNumber,
  withWait,
} from "../frame/index.ts";
import { type Assignments, assigned } from "./assignments.ts";
import { clusterOverview } from "./describe.ts";
import { describePlan, withDryRun } from "./plan.ts";
import { clearablePaths, specFrom, withSpecFlags } from "./spec-flags.ts";
import { awaitCluster } from "./waiting.ts";

interface UpdateFlags {
  label?: Assignments<string>;
  clear?: string[];
  expectedGeneration?: number;
  dryRun?: boolean;
}

async function labelsFrom(
  { api, org }: OrgConnection,
  name: string,
  { label, clear }: UpdateFlags,
): Promise<Record<string, string> | undefined> {
  if (clear?.includes("label")) return assigned({}, label ?? {});
  return label && assigned((await api.clusters.get.query({ org, name })).labels, label);
}

async function update(name: string, flags: UpdateFlags, command: Command): Promise<void> {
  const { clear, label, expectedGeneration, dryRun } = flags;
  const patience = await patienceOf(command);
  const spec = await specFrom(command, clear);
  if (Object.keys(spec).length === 0 && !label && !clear && !patience) {
    throw new RefusedInput("There is nothing to change. `airfield cluster update --help` lists the settings.");
  }
  const connection = await connectToOrg(command);
  const labels = await labelsFrom(connection, name, flags);
  const request = { org: connection.org, name, labels, spec, expectedGeneration, dryRun };
  const { warnings, plan, ...updated } = await connection.api.clusters.update.mutate(request);
  warn(...warnings);
  if (dryRun) return print(command, { ...updated, warnings, plan }, () => describePlan(plan, true));
  progress(describePlan(plan, false));
  const cluster = await awaitCluster(connection, updated, patience);
  await print(command, { ...cluster, warnings, plan }, () => clusterOverview(cluster));
}

export function addUpdate(parent: Command): void {
  const command = leaf(parent, "update <name>", "Change a cluster; a repeatable flag replaces its whole list", [
    "airfield cluster update shop --hostname api.shop.example.test --wait",
    "airfield cluster update shop --api-server-arg=--max-requests-inflight=800 --dry-run",
    "airfield cluster update shop --label tier=gold --label trial- --clear san",
  ]);
  const clearable = [...Object.keys(clearablePaths), "label"];
  withDryRun(withWait(command))
    .option("--expected-generation <number>", "refuse the change at any other generation", wholeNumber)
    .addOption(
      new Option(
        "--clear <setting...>",
        "reset a setting by its flag's name, or all of oidc or maintenance-window",
      ).choices(clearable),
    );
  withSpecFlags(command).action(update);
}
