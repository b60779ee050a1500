import type { ClusterView, RotationTarget } from "@airfield/domain";
import { Argument, type Command, Option } from "commander";
import {
  confirm,
  connectToOrg,
  leaf,
  type OrgConnection,
  patienceOf,
  progress,
  RefusedInput,
  withWait,
  withYes,
} from "../frame/index.ts";
import { authorityFrom, withAuthorityFlags } from "./authority-flags.ts";
import { printCluster } from "./describe.ts";
import { awaitCluster } from "./waiting.ts";

const consequences: Record<RotationTarget, string | undefined> = {
  certificates: undefined,
  ca: "Kubeconfigs that rely on the old CAs will stop working.",
  "service-account-key": "Service-account tokens signed with the old key will stop working.",
};

async function confirmLastStage(
  { api, org }: OrgConnection,
  name: string,
  target: RotationTarget,
  force: boolean | undefined,
): Promise<ClusterView> {
  const { rotation } = (await api.clusters.get.query({ org, name })).status;
  if (rotation && rotation.target !== target) {
    throw new RefusedInput(
      `--confirm: The rotation under way in cluster ${name} is ${rotation.target}, not ${target}.`,
    );
  }
  return api.clusters.confirmRotation.mutate({ org, name, force });
}

async function rotate(
  name: string,
  target: RotationTarget,
  flags: { confirm?: boolean; force?: boolean },
  command: Command,
): Promise<void> {
  const patience = await patienceOf(command);
  const certificateAuthority = await authorityFrom(command);
  const connection = await connectToOrg(command);
  const { api, org } = connection;
  const consequence = consequences[target];
  const toTheEnd = flags.confirm || patience !== undefined;
  const { force } = flags;
  if (force && !toTheEnd)
    throw new RefusedInput("--force: It concerns the last stage. Give it with --confirm or --wait.");
  if (toTheEnd && consequence) await confirm(command, `${consequence}${force ? " So will such nodes." : ""} Go on?`);
  const cluster = flags.confirm
    ? await confirmLastStage(connection, name, target, force)
    : await api.clusters.rotate.mutate({ org, name, target, confirm: toTheEnd, force, certificateAuthority });
  if (!toTheEnd && consequence) {
    progress("The old keys stay trusted until you confirm. Once every client has the new ones, run:");
    progress(`  airfield cluster rotate ${name} ${target} --org ${org} --confirm`);
  }
  const isOver = ({ status }: ClusterView): boolean =>
    !status.rotation || status.rotation.id !== cluster.status.rotation?.id;
  await printCluster(command, await awaitCluster(connection, cluster, patience, isOver));
}

export function addRotate(parent: Command): void {
  const command = leaf(parent, "rotate <name>", "Replace a cluster's certificates, CAs or service-account key", [
    "airfield cluster rotate shop certificates --wait",
    "airfield cluster rotate shop ca",
    "airfield cluster rotate shop ca --confirm --wait",
    "airfield cluster rotate shop ca --ca-pkcs12 ca.p12 --ca-password-file password.txt --wait",
  ])
    .addArgument(new Argument("<target>", "what to replace").choices(Object.keys(consequences)))
    .option("--force", "retire the old CA also if nodes depend on it, which cuts them off")
    .addOption(
      new Option("--confirm", "let the rotation under way retire the old keys").conflicts([
        "caCert",
        "caKey",
        "caPkcs12",
        "caPasswordFile",
      ]),
    );
  withAuthorityFlags(withYes(withWait(command, "every stage has run, the last included"))).action(rotate);
}
