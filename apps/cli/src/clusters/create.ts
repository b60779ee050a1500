import { type Command, Option } from "commander";
import { connectToOrg, leaf, progress, warn } from "../frame/index.ts";
import { awaitFirstBundles } from "../sets/check.ts";
import { waitOf, withHealthyWait } from "../sets/standings.ts";
import { type Assignments, assigned } from "./assignments.ts";
import { authorityFrom, withAuthorityFlags } from "./authority-flags.ts";
import { printCluster } from "./describe.ts";
import { withDryRun } from "./plan.ts";
import { specFrom, withSpecFlags } from "./spec-flags.ts";
import { awaitCluster } from "./waiting.ts";

interface CreateFlags {
  label?: Assignments<string>;
  idempotencyKey?: string;
  asleep?: boolean;
  dryRun?: boolean;
}

async function create(
  name: string,
  { label, idempotencyKey, asleep, dryRun }: CreateFlags,
  command: Command,
): Promise<void> {
  const patience = await waitOf(command);
  const spec = await specFrom(command);
  const certificateAuthority = await authorityFrom(command);
  const connection = await connectToOrg(command);
  const { api, org } = connection;
  const labels = assigned({}, label ?? {});
  const request = { org, name, labels, spec, certificateAuthority, idempotencyKey, asleep, dryRun };
  const { warnings, plan, ...created } = await api.clusters.create.mutate(request);
  warn(...warnings);
  progress(dryRun ? `Dry run: cluster ${name} would be created.` : `Created cluster ${name} in ${org}.`);
  for (const consequence of plan.consequences) progress(consequence);
  const cluster = await awaitCluster(connection, created, patience);
  if (patience?.healthy) await awaitFirstBundles(connection, name, patience);
  await printCluster(command, { ...cluster, warnings });
  if (patience && asleep) progress(`Start it with: airfield cluster wake ${name} --org ${org} --wait`);
  else if (patience) progress(`Connect with: airfield cluster kubeconfig ${name} --org ${org} > ${name}.kubeconfig`);
}

export function addCreate(parent: Command): void {
  const command = leaf(parent, "create <name>", "Create a cluster", [
    "airfield cluster create shop --wait",
    "airfield cluster create shop --cni flannel --addon metrics-server=true",
    "airfield cluster create shop --version 1.33 --hostname shop.example.test --san 192.0.2.10 --label team=web",
    "airfield cluster create shop --pod-cidr 10.108.128.0/18 --controller-manager-arg=--node-cidr-mask-size=23",
    "airfield cluster create shop --ca-cert ca.crt --ca-key ca.key",
  ]);
  withDryRun(
    withHealthyWait(
      command,
      "the cluster is Ready, or asleep",
      "the bundles and catalogue entries that it gets are healthy",
    ),
  ).option("--idempotency-key <key>", "a repeat with the same key returns the same cluster");
  command.addOption(new Option("--asleep", "run nothing, and take no port, until it is woken").conflicts("healthy"));
  withAuthorityFlags(withSpecFlags(command)).action(create);
}
