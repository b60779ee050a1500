import type { ClusterView } from "@airfield/domain";
import type { Command } from "commander";
import {
  connectToOrg,
  leaf,
  patienceOf,
  print,
  progress,
  RefusedInput,
  readInput,
  repeated,
  table,
  warn,
  withWait,
} from "../frame/index.ts";
import { clusterColumns } from "./describe.ts";
import { describePlans, plansToConfirm } from "./plan.ts";
import { sendPreviewed, withDigestHint, withPreview } from "./previews.ts";
import { awaitCluster } from "./waiting.ts";

export async function readManifest([file, ...others]: string[], maxBytes?: number): Promise<string> {
  if (file === undefined || others.length > 0) {
    throw new RefusedInput("--file: Give one file. It may hold many documents, separated by ---.");
  }
  const { decodeManifest, maxManifestBytes } = await import("@airfield/manifest");
  return decodeManifest(await readInput("--file", file, maxBytes ?? maxManifestBytes), maxBytes);
}

async function apply(
  { file, asleep, dryRun }: { file: string[]; asleep?: boolean; dryRun?: boolean },
  command: Command,
): Promise<void> {
  const patience = await patienceOf(command);
  const manifest = await readManifest(file);
  const connection = await connectToOrg(command);
  const result = await sendPreviewed(
    command,
    (previewing) =>
      connection.api.clusters.applyManifest.mutate({ org: connection.org, manifest, asleep, ...previewing }),
    ({ plans }) => plansToConfirm(plans),
  );
  warn(...result.warnings);
  const summary = describePlans(result.plans, dryRun ?? false);
  if (dryRun) return print(command, result, () => withDigestHint(summary, result));
  progress(summary);
  const items: ClusterView[] = [];
  for (const cluster of result.items) items.push(await awaitCluster(connection, cluster, patience));
  await print(command, { ...result, items }, () => table(items, clusterColumns));
}

export function addApply(parent: Command): void {
  const command = leaf(parent, "apply", "Create or replace the clusters of an Airfield or Kamaji manifest", [
    "airfield cluster apply -f shop.yaml --wait",
    "kubectl get tenantcontrolplanes -o yaml | airfield cluster apply -f - --dry-run",
  ]).requiredOption("-f, --file <file>", "YAML or JSON; - is stdin", repeated);
  command.option("--asleep", "create the new clusters asleep");
  withPreview(withWait(command, "every cluster is Ready, or asleep")).action(apply);
}
