import type { Command } from "commander";
import { connectToOrg, leaf, patienceOf, progress, warn, withWait } from "../frame/index.ts";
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
  const patience = await patienceOf(command);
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
  await printCluster(command, { ...cluster, warnings });
  if (patience && asleep) progress(`Start it with: airfield cluster wake ${name} --org ${org} --wait`);
  else if (patience) progress(`Connect with: airfield cluster kubeconfig ${name} --org ${org} > ${name}.kubeconfig`);
}

export function addCreate(parent: Command): void {
  const command = leaf(parent, "create <name>", "Create a cluster", [
    "airfield cluster create shop --wait",
    "airfield cluster create shop --version 1.33 --hostname shop.example.test --san 192.0.2.10 --label team=web",
    "airfield cluster create shop --pod-cidr 10.108.128.0/18 --controller-manager-arg=--node-cidr-mask-size=23",
    "airfield cluster create shop --ca-cert ca.crt --ca-key ca.key",
  ]);
  withDryRun(withWait(command, "the cluster is Ready, or asleep")).option(
    "--idempotency-key <key>",
    "a repeat with the same key returns the same cluster",
  );
  command.option("--asleep", "run nothing, and take no port, until it is woken");
  withAuthorityFlags(withSpecFlags(command)).action(create);
}
