import type { RecoveryView } from "@airfield/domain";
import { type Command, Option } from "commander";
import {
  connectToOrg,
  details,
  leaf,
  patienceOf,
  print,
  relativeTime,
  repeated,
  table,
  withWait,
} from "../frame/index.ts";
import { pollWhile } from "./poll.ts";

interface RecoverFlags {
  duration?: string;
  namespace?: string[];
  close?: boolean;
  automatic?: "on" | "off";
}

function describe({ window, automatic, webhooks, apiServices }: RecoveryView): string {
  const summary = details({
    "Recovery window": window ? `${window.state}, ends ${relativeTime(window.expiresAt)}` : "closed",
    "Opened by": window?.openedBy,
    Bypassed: window?.bypassed.join(", ") || undefined,
    Namespaces: window?.namespaces.join(", ") || undefined,
    "Opens by itself": automatic,
  });
  const hooks = table(webhooks, {
    Webhook: ({ configuration, name }) => `${configuration}/${name}`,
    State: ({ state }) => state,
    Matches: ({ blocks }) => blocks,
    Cause: ({ cause }) => cause,
  });
  const apis = table(apiServices, {
    "Unavailable API": ({ name }) => name,
    Blocks: ({ blocks }) => blocks,
    Cause: ({ cause }) => cause,
  });
  return [summary, ...(webhooks.length > 0 ? [hooks] : []), ...(apiServices.length > 0 ? [apis] : [])].join("\n\n");
}

async function recover(name: string, flags: RecoverFlags, command: Command): Promise<void> {
  const patience = await patienceOf(command);
  const { api, org } = await connectToOrg(command);
  const { recovery } = api.clusters;
  const change = (): Promise<RecoveryView> => {
    if (flags.automatic) return recovery.setAutomatic.mutate({ org, name, automatic: flags.automatic === "on" });
    if (flags.close) return recovery.close.mutate({ org, name });
    return recovery.open.mutate({ org, name, duration: flags.duration, namespaces: flags.namespace });
  };
  const changed = await change();
  const view = await pollWhile(
    changed,
    () => recovery.get.query({ org, name }),
    patience,
    ({ window }) =>
      window === null || window.state === "open"
        ? undefined
        : `the window is ${window.state}. \`airfield cluster get ${name}\` says why.`,
  );
  await print(command, { id: changed.window?.id ?? null, ...view }, () => describe(view));
}

async function diagnose(name: string, _flags: object, command: Command): Promise<void> {
  const { api, org } = await connectToOrg(command);
  const view = await api.clusters.recovery.get.query({ org, name });
  await print(command, view, () => describe(view));
}

export function addRecovery(parent: Command): void {
  leaf(parent, "diagnose <name>", "Show a cluster's webhooks, dead aggregated APIs and recovery window", [
    "airfield cluster diagnose shop",
  ]).action(diagnose);

  const opening = ["duration", "namespace"];
  const command = leaf(parent, "recover <name>", "Let nodes and the platform past dead webhooks for a while", [
    "airfield cluster recover shop --wait",
    "airfield cluster recover shop --duration 2h --namespace policy",
    "airfield cluster recover shop --close",
    "airfield cluster recover shop --automatic on",
  ])
    .option("--duration <duration>", "how long the window stays open at most (default: 30m)")
    .option("--namespace <name>", "a further namespace whose pods the webhooks need (repeatable)", repeated)
    .addOption(new Option("--close", "close the window").conflicts(opening))
    .addOption(
      new Option("--automatic <setting>", "whether a window opens by itself; for owners")
        .choices(["on", "off"])
        .conflicts([...opening, "close"]),
    );
  withWait(command, "the window is open, or closed").action(recover);
}
