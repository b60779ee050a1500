import { type Command, Option } from "commander";
import {
  connectToOrg,
  leaf,
  patienceOf,
  print,
  progress,
  RefusedInput,
  warn,
  wholeNumber,
  withResourceVersion,
  withWait,
} from "../frame/index.ts";
import type { Assignments } from "./assignments.ts";
import { clusterOverview } from "./describe.ts";
import { describePlans, plansToConfirm } from "./plan.ts";
import { sendPreviewed, withDigestHint, withPreview } from "./previews.ts";
import { clearablePaths, specFrom, withSpecFlags } from "./spec-flags.ts";
import { awaitCluster } from "./waiting.ts";

interface UpdateFlags {
  label?: Assignments<string>;
  clear?: string[];
  resourceVersion?: string;
  expectedGeneration?: number;
  dryRun?: boolean;
}

async function update(name: string, flags: UpdateFlags, command: Command): Promise<void> {
  const { clear, label, resourceVersion, expectedGeneration, dryRun } = flags;
  const patience = await patienceOf(command);
  const spec = await specFrom(command, clear);
  if (Object.keys(spec).length === 0 && !label && !clear && !patience) {
    throw new RefusedInput("There is nothing to change. `airfield cluster update --help` lists the settings.");
  }
  const connection = await connectToOrg(command);
  const labels = clear?.includes("label") ? {} : undefined;
  const request = { org: connection.org, name, labels, labelChanges: label, spec, resourceVersion, expectedGeneration };
  const result = await sendPreviewed(
    command,
    (previewing) => connection.api.clusters.update.mutate({ ...request, ...previewing }),
    ({ plan }) => plansToConfirm([plan]),
  );
  const { warnings, plan, previewDigest: _, ...updated } = result;
  warn(...warnings);
  if (dryRun) return print(command, result, () => withDigestHint(describePlans([plan], true), result));
  progress(describePlans([plan], false));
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
  withResourceVersion(withPreview(withWait(command)))
    .option("--expected-generation <number>", "refuse the change at any other generation", wholeNumber)
    .addOption(
      new Option(
        "--clear <setting...>",
        "reset a setting by its flag's name, or all of oidc or maintenance-window",
      ).choices(clearable),
    );
  withSpecFlags(command).action(update);
}
