import type { JoinPurpose } from "@airfield/domain";
import type { Command } from "commander";
import { connectToOrg, leaf, print, progress, relativeTime, warn } from "../frame/index.ts";

type Action = (name: string, flags: { ttl: string; cloudInit?: boolean }, command: Command) => Promise<void>;

function printCommand(purpose: JoinPurpose): Action {
  return async (name, flags, command) => {
    const { api, org } = await connectToOrg(command);
    const made = await api.clusters.joinTokens.create.mutate({ org, name, purpose, ttl: flags.ttl });
    warn(...made.warnings);
    await print(command, made, () => {
      progress(flags.cloudInit ? "Give this to each new machine as its user data." : "Run this as root on each node.");
      progress(`Its token expires ${relativeTime(made.expiresAt)}. To revoke it sooner:`);
      progress(`  airfield cluster join-token revoke ${name} ${made.id} --org ${org}\n`);
      return (flags.cloudInit && made.cloudInit) || made.command;
    });
  };
}

export function addNodeCommandLines(parent: Command): void {
  const ttl = ["--ttl <duration>", "how long its token lasts, up to 7d", "24h"] as const;
  leaf(parent, "join-command <name>", "Print the kubeadm command that joins a machine", [
    "airfield cluster join-command shop",
    "airfield cluster join-command shop --ttl 15m --cloud-init > user-data.yaml",
  ])
    .option(...ttl)
    .option("--cloud-init", "print it as cloud-init user data")
    .action(printCommand("join"));
  leaf(parent, "move-command <name>", "Print the script that moves a node to the current hostname and CA", [
    "airfield cluster move-command shop --ttl 1h > move.sh",
  ])
    .option(...ttl)
    .action(printCommand("move"));
}
