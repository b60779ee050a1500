import {
  type BundleRecord,
  type OrganizationRecord,
  type ReachedCluster,
  type Repositories,
  transactionOrDryRun,
} from "@airfield/db";
import { type BundleSource, type BundleState, type ChangedBundle, orNotFound } from "@airfield/domain";
import type { Call } from "../call.ts";
import { holdRights, lockForCreation, withHoldEvents } from "../identity/index.ts";
import { confirmPreview } from "../resource-version.ts";
import { checkChart } from "./check-chart.ts";
import { previewsOf } from "./previews.ts";
import { changeOfReach } from "./reach.ts";
import type { BundleRef } from "./read.ts";
import { bundleViews } from "./view.ts";

export interface ChangeInput extends BundleRef {
  dryRun?: boolean;
  previewDigest?: string;
}

export interface Context {
  tx: Repositories;
  organization: OrganizationRecord;
  existing: BundleRecord[];
}

export interface BundleChange {
  verb: keyof typeof pastTense;
  organization: OrganizationRecord;
  /** The new content, if there is any. */
  source?: BundleSource | undefined;
  /** What a preview of the change stands for, besides its reach. */
  asked?: unknown;
  warnings?: string[];
  write(context: Context, source: BundleSource | undefined): Promise<void>;
}

interface Outcome {
  view: Omit<ChangedBundle, "warnings" | "previews">;
  bundle: BundleState;
  reach: ReachedCluster[];
}

const pastTense = { create: "created", update: "updated", delete: "deleted" } as const;

export function named<Bundle extends { name: string }>(bundles: readonly Bundle[], name: string): Bundle {
  return orNotFound(
    bundles.find((bundle) => bundle.name === name),
    "bundle",
    name,
  );
}

function stateOf(bundle: BundleRecord): BundleState {
  const { id, name, revision, contentRevision, rolledBackTo, source, replace, deleteClaims } = bundle;
  const { authorId, authorName } = bundle;
  return { id, name, revision, contentRevision, rolledBackTo, source, replace, deleteClaims, authorId, authorName };
}

async function record(tx: Repositories, call: Call, input: ChangeInput, change: BundleChange): Promise<Outcome> {
  const { verb, organization } = change;
  if (verb === "delete") await tx.organizations.lock(organization.id);
  else await lockForCreation(tx, organization);
  await holdRights(tx, call.actor, input.org, "member");
  await tx.bundles.hold(organization.id);
  const existing = await tx.bundles.ofOrganization(organization.id);
  await withHoldEvents(tx, [organization.id], () => change.write({ tx, organization, existing }, change.source));

  const after = await tx.bundles.ofOrganization(organization.id);
  const bundle = stateOf(named(after, input.name));
  const view = named(await bundleViews(tx, organization.id), input.name);
  const { id, name, revision, objects, cluster, selector, chart } = view;
  const { replace, deleteClaims } = bundle;
  const rolledBackTo = change.source ? bundle.rolledBackTo : null;
  const details = { revision, objects, cluster, selector, chart, replace, deleteClaims, rolledBackTo };
  const target = { kind: "bundle", id, name };
  await tx.audit.record(call.actor, { organizationId: organization.id, action: `bundle.${verb}`, target, details });
  const { consequences, ...reach } = changeOfReach(name, existing, after);
  const deed = rolledBackTo
    ? `rolled bundle ${name} back to revision ${rolledBackTo}`
    : `${pastTense[verb]} bundle ${name}`;
  const message = [`${call.actor.name} ${deed}.`, ...consequences].join(" ");
  const data = { bundleId: id, bundleName: name, revision, ...reach };
  await tx.events.append(organization.id, `bundle.${pastTense[verb]}`, message, data);
  const previewDigest = confirmPreview([name, revision, reach, change.asked, chart], input.previewDigest);
  return { view: { ...view, ...reach, consequences, previewDigest }, bundle, reach: await tx.bundles.reachOf(id) };
}

/** A chart is rendered, and the clusters are asked, between transactions, so that no lock waits for a worker. */
export async function changeBundle(call: Call, input: ChangeInput, wanted: BundleChange): Promise<ChangedBundle> {
  const dryRun = input.dryRun ?? false;
  const attempt = (change: BundleChange, rehearse: boolean): Promise<Outcome> =>
    transactionOrDryRun(call.store, rehearse, (tx) => record(tx, call, input, change));
  const warnings = [...(wanted.warnings ?? [])];
  let change = wanted;
  if (wanted.source?.chart) {
    const { bundle, reach } = await attempt(wanted, true);
    const checked = await checkChart(call, bundle, reach, wanted.organization.id);
    warnings.push(...checked.warnings);
    change = { ...wanted, source: { ...wanted.source, objectCount: checked.objectCount } };
  }
  const { view, bundle, reach } = await attempt(change, dryRun);
  if (!dryRun) await Promise.all(reach.map(({ id }) => call.jobs.enqueue("apply", id)));
  if (change.verb !== "delete" && !reach.some(({ attached }) => attached)) {
    warnings.push("No cluster matches the bundle now, so nothing is applied.");
  }
  return { ...view, warnings, previews: dryRun ? await previewsOf(call, bundle, reach, wanted.organization.id) : [] };
}
