import type { KubeconfigRole } from "@airfield/domain";
import { type Command, Option } from "commander";
import { environment } from "../environment.ts";
import { connectToOrg, currentHome, globalFlags, leaf, print, printRaw, toYaml, warn } from "../frame/index.ts";

export interface AccessFlags {
  role?: KubeconfigRole;
  ttl: string;
}

interface Kubeconfig {
  users: { user: { exec?: { command: string; args: string[]; env?: { name: string; value: string }[] } } }[];
}

export function withAccessFlags(command: Command): Command {
  return command
    .addOption(
      new Option("--role <role>", "rights in the cluster (default: the most you may have)").choices([
        "admin",
        "viewer",
      ]),
    )
    .option("--ttl <duration>", "how long a credential lasts, up to 24h", "1h");
}

/** Makes the plugin run this very CLI, with this home's sign-in, whatever kubectl's folder and PATH. */
async function pinPlugin({ users }: Kubeconfig, url: string): Promise<void> {
  const pinned = { AIRFIELD_HOME: await currentHome(), AIRFIELD_CACHE: environment.AIRFIELD_CACHE };
  for (const { exec } of users.map(({ user }) => user)) {
    if (exec === undefined) continue;
    exec.command = environment.AIRFIELD_LAUNCHER ?? exec.command;
    // The server names its public address, which may not be the one that the sign-in is saved for.
    exec.args = exec.args.map((arg) => (arg.startsWith("--url=") ? `--url=${url}` : arg));
    exec.env = Object.entries(pinned).flatMap(([name, value]) => (value ? [{ name, value }] : []));
  }
}

async function kubeconfig(name: string, flags: AccessFlags & { exec?: boolean }, command: Command): Promise<void> {
  const { role, ttl, exec } = flags;
  const { api, org, url } = await connectToOrg(command);
  const issued = await api.clusters.kubeconfig.mutate({ org, name, role, ttl, exec });
  const { output } = globalFlags(command);
  if (!exec && output !== "json") return printRaw(issued.kubeconfig);
  const document: Kubeconfig = (await import("yaml")).parse(issued.kubeconfig);
  await pinPlugin(document, url);
  if (exec && environment.AIRFIELD_TOKEN) {
    warn("The kubeconfig holds no token. To use it with this one, keep AIRFIELD_TOKEN set for kubectl.");
  }
  return output ? print(command, document, () => "") : printRaw(await toYaml(document));
}

export function addKubeconfig(parent: Command): void {
  const command = leaf(parent, "kubeconfig <name>", "Print a personal, short-lived kubeconfig", [
    "airfield cluster kubeconfig shop > shop.kubeconfig",
    "airfield cluster kubeconfig shop --role viewer --ttl 8h > shop.kubeconfig",
    "airfield cluster kubeconfig shop --exec > shop.kubeconfig",
  ]);
  withAccessFlags(command).option("--exec", "embed no credential: kubectl asks this CLI for one").action(kubeconfig);
}
