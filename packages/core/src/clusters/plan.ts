import type { ClusterRecord, Repositories } from "@airfield/db";
import {
  type ChangePlan,
  type ClusterSpec,
  entriesFor,
  heldMessage,
  labelChangesBetween,
  type Safeguard,
  safeguard,
} from "@airfield/domain";

import type { EntryChanges } from "./catalogue-choice.ts";
import type { Shortening } from "./retention.ts";

const safeguards: Record<Safeguard, { holds: (spec: ClusterSpec) => boolean; onceLifted: string }> = {
  deletionProtection: {
    holds: ({ deletion }) => deletion.protected,
    onceLifted: "Protection from deletion is lifted.",
  },
  allowList: {
    holds: ({ endpoint: { allowedCidrs } }) =>
      allowedCidrs.length > 0 && !allowedCidrs.some((cidr) => cidr.endsWith("/0")),
    onceLifted: "The allow-list is lifted, so any address may connect.",
  },
  scheduledBackups: {
    holds: ({ backups }) => backups.schedule !== null || backups.daily,
    onceLifted: "Scheduled backups stop.",
  },
  upgradeBackups: {
    holds: ({ backups }) => backups.beforeUpgrade,
    onceLifted: "Upgrades no longer wait for a backup.",
  },
  auditLog: {
    holds: ({ auditPolicy }) => auditPolicy !== null,
    onceLifted: "The API server's audit log stops.",
  },
};

export function liftedBy(before: ClusterSpec, after: ClusterSpec): Safeguard[] {
  return safeguard.options.filter((name) => safeguards[name].holds(before) && !safeguards[name].holds(after));
}

const addonSwitches = new Map([
  ["spec.addons.coreDns.enabled", "CoreDNS"],
  ["spec.addons.kubeProxy.enabled", "kube-proxy"],
  ["spec.addons.konnectivity.enabled", "The Konnectivity agent"],
]);

function addonsRemovedBy(changes: ChangePlan["changes"]): string[] {
  return changes.flatMap(({ field, after }) => (after === false ? (addonSwitches.get(field) ?? []) : []));
}

function entryConsequences({ gained, lost, cniLost }: EntryChanges): string[] {
  const network = " Pods lose their network until the cluster has another CNI.";
  return [
    ...lost.map((name) => `The catalogue's ${name} is removed.${name === cniLost ? network : ""}`),
    ...gained.map((name) => `The catalogue's ${name} is installed.`),
  ];
}

type Effects = Partial<Pick<ChangePlan, "changes" | "restarts" | "bundlesGained" | "bundlesLost" | "lifted">> & {
  shortening?: Shortening;
  entries?: EntryChanges;
  holds?: Map<string, string | undefined>;
};

/** The one place that words consequences, for the dry run, the prompt, the portal and the event. */
export function planOf(name: string, action: ChangePlan["action"], effects: Effects = {}): ChangePlan {
  const { changes = [], restarts = [], bundlesGained = [], bundlesLost = [], lifted = [], shortening } = effects;
  const held = (bundle: string, outcome: string): string | undefined => {
    const why = effects.holds?.get(bundle);
    return why && `Bundle ${bundle} is held, so ${outcome} for now. ${why}`;
  };
  const consequences = [
    ...bundlesLost.map(
      (bundle) => held(bundle, "its objects stay") ?? `Bundle ${bundle} no longer applies, so its objects are removed.`,
    ),
    ...bundlesGained.map((bundle) => held(bundle, "the cluster does not get it") ?? `Bundle ${bundle} is applied.`),
    ...(effects.entries ? entryConsequences(effects.entries) : []),
    ...addonsRemovedBy(changes).map((addon) => `${addon} is removed.`),
    ...(shortening ? [shortening.consequence] : []),
    ...lifted.map((each) => safeguards[each].onceLifted),
  ];
  const backupsDropped = shortening?.dropped ?? [];
  return { name, action, changes, restarts, bundlesGained, bundlesLost, backupsDropped, lifted, consequences };
}

/** For each bundle's name, why it is held. */
export async function holdsIn(tx: Repositories, organizationId: string): Promise<Effects["holds"]> {
  return new Map((await tx.bundles.authorships([organizationId])).map((bundle) => [bundle.name, heldMessage(bundle)]));
}

export async function planOfCreation(tx: Repositories, cluster: ClusterRecord): Promise<ChangePlan> {
  const { id, name, spec, organizationId } = cluster;
  const entries = { gained: entriesFor(spec.addons, await tx.catalogue.all()), lost: [] };
  const bundlesGained = await tx.bundles.namesAttachedTo(id);
  const holds = bundlesGained.length > 0 ? await holdsIn(tx, organizationId) : undefined;
  return planOf(name, "create", { bundlesGained, entries, holds });
}

export interface Outcome {
  plan: ChangePlan;
  /** Undefined for a cluster that the change creates. */
  before: ClusterRecord | undefined;
  after: ClusterRecord;
}

/** What must be the same in a preview and in the change that follows it. */
export function previewed({ plan, before, after }: Outcome): unknown {
  if (before === undefined) return [plan, after.labels, after.spec, after.asleepSince !== null];
  // The labels that a change leaves alone are no part of it, so writers of different keys do not refuse each other.
  const labels = [labelChangesBetween(before.labels, after.labels), labelChangesBetween(after.labels, before.labels)];
  return [{ ...plan, changes: plan.changes.filter(({ field }) => field !== "labels") }, labels, before.id];
}
