import type { ClusterRecord, Repositories } from "@airfield/db";
import {
  type Choice,
  type ClusterSpec,
  catalogueSetName,
  choiceIssues,
  cniOf,
  entriesFor,
  noChoice,
  noCni,
  type Offer,
  refuseField,
  refuseFields,
  withDefaults,
} from "@airfield/domain";

export interface EntryChanges {
  gained: string[];
  lost: string[];
  cniLost?: string | undefined;
}

async function admit(tx: Repositories, before: Choice, after: Choice, offers: Offer[]): Promise<EntryChanges> {
  const issues = choiceIssues(before, after, offers);
  if (issues.length > 0) throw refuseFields(issues);
  const [had, has] = [entriesFor(before, offers), entriesFor(after, offers)];
  const gained = has.filter((name) => !had.includes(name));
  if (gained.length > 0) await tx.catalogue.requestFetch(gained);
  return { gained, lost: had.filter((name) => !has.includes(name)), cniLost: cniOf(before) };
}

/** Gives the spec of a cluster that starts empty, with the operator's defaults. */
export async function admitFirstChoice(tx: Repositories, spec: ClusterSpec): Promise<ClusterSpec> {
  const offers = await tx.catalogue.hold();
  const choice = withDefaults(spec.addons, offers);
  await admit(tx, noChoice, choice, offers);
  return { ...spec, addons: { ...spec.addons, ...choice } };
}

/** Two CNIs on a node break each other, so the next has to wait until the last has left. */
function refuseSecondCni(before: Choice, after: Choice, offers: Offer[], sets: readonly string[]): void {
  const wanted = cniOf(after);
  if (wanted === undefined || wanted === before.cni) return;
  const cnis = [...offers.filter(({ cni }) => cni).map(({ name }) => name), cniOf(before) ?? []].flat();
  const present = cnis.find((name) => name !== wanted && sets.includes(catalogueSetName(name)));
  if (present === undefined) return;
  const remedy =
    present === before.cni
      ? `To replace it, and cut off the pods meanwhile, set this to ${noCni} first.`
      : "Wait until its objects are gone.";
  const cause = `The cluster still has ${present}, and can run only one CNI.`;
  throw refuseField("spec.addons.cni", `${cause} ${remedy}`, "conflict");
}

export async function admitChoice(tx: Repositories, cluster: ClusterRecord, after: Choice): Promise<EntryChanges> {
  const offers = await tx.catalogue.hold();
  const changes = await admit(tx, cluster.spec.addons, after, offers);
  refuseSecondCni(cluster.spec.addons, after, offers, await tx.inventory.sets(cluster.id));
  return changes;
}

/** A copy gets no defaults, and keeps even what the catalogue has lost since: its objects are in the backup. */
export async function admitChoiceOfCopy(
  tx: Repositories,
  { spec, objectSets }: { spec: ClusterSpec; objectSets: string[] | null },
  after: Choice,
): Promise<void> {
  const offers = await tx.catalogue.hold();
  await admit(tx, spec.addons, after, offers);
  refuseSecondCni(spec.addons, after, offers, objectSets ?? []);
  await tx.catalogue.requestFetch(entriesFor(after, offers));
}
