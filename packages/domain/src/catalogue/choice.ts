import type { FieldIssue } from "../errors.ts";
import { type AddonsSpec, listed, quoted, withSortedKeys } from "../spec/index.ts";
import type { CataloguePolicy } from "./entry.ts";

/** What a cluster's spec says about the catalogue. */
export type Choice = Pick<AddonsSpec, "cni" | "catalogue">;

export interface Offer {
  name: string;
  cni: boolean;
  policy: CataloguePolicy;
}

/** As a CNI, it declines the default, where null would accept it. */
export const noCni = "none";
export const noChoice: Choice = { cni: null, catalogue: {} };

const cniField = "spec.addons.cni";
const mostNamed = 20;

export function cniOf({ cni }: Choice): string | undefined {
  return cni === null || cni === noCni ? undefined : cni;
}

/**
 * The names of the entries that belong in a cluster, whether or not the catalogue has them. An enforced CNI is among
 * them only by the spec, since a second network would break the one that a cluster has.
 */
export function entriesFor(choice: Choice, offers: readonly Offer[]): string[] {
  const chosen = Object.keys(choice.catalogue).filter((name) => choice.catalogue[name]);
  const enforced = offers.filter(({ cni, policy }) => !cni && policy === "enforced").map(({ name }) => name);
  return [...new Set([cniOf(choice) ?? [], chosen, enforced].flat())].sort();
}

/** Defaults are written into a new cluster's spec, so that a later change of them leaves it as it is. */
export function withDefaults(choice: Choice, offers: readonly Offer[]): Choice {
  const defaults = offers.filter(({ cni, policy }) => !cni && policy === "default");
  return {
    cni: choice.cni ?? offers.find(({ cni, policy }) => cni && policy !== "optional")?.name ?? null,
    catalogue: withSortedKeys({ ...Object.fromEntries(defaults.map(({ name }) => [name, true])), ...choice.catalogue }),
  };
}

function cniFault(before: Choice, after: Choice, offers: readonly Offer[]): string | undefined {
  if (after.cni === before.cni) return undefined;
  const cnis = offers.filter(({ cni }) => cni);
  const [had, wanted] = [cniOf(before), cniOf(after)];
  const enforced = cnis.find(({ policy }) => policy === "enforced");
  // The way from another CNI to the enforced one leads through none.
  const makesRoom = had !== undefined && had !== enforced?.name && wanted === undefined;
  if (enforced && wanted !== enforced.name && !makesRoom) {
    return `The operator enforces the CNI ${enforced.name}. Choose that, or leave the field out.`;
  }
  if (had !== undefined && after.cni === null) {
    return `The cluster's pods depend on ${had}. To remove it, write ${noCni}.`;
  }
  if (wanted === undefined || cnis.some(({ name }) => name === wanted)) return undefined;
  const choices = listed([...cnis.map(({ name }) => name), noCni], mostNamed);
  return `The catalogue has no CNI ${quoted(wanted)}. The choices are: ${choices}.`;
}

function entryFault(name: string, wanted: boolean, offers: readonly Offer[]): string | undefined {
  const offer = offers.find((each) => each.name === name);
  if (offer?.cni) return `${name} is a CNI. Choose it with ${cniField}.`;
  if (offer?.policy === "enforced" && !wanted) return `The operator enforces ${name}, so it cannot be turned off.`;
  if (offer) return undefined;
  const names = offers.filter(({ cni }) => !cni).map((each) => each.name);
  const choices = names.length > 0 ? ` The choices are: ${listed(names, mostNamed)}.` : "";
  return `The catalogue has no entry ${quoted(name)}.${choices}`;
}

/** Only what changes is judged, so that no change of the catalogue keeps a cluster from being changed. */
export function choiceIssues(before: Choice, after: Choice, offers: readonly Offer[]): FieldIssue[] {
  const faults = Object.entries(after.catalogue)
    .filter(([name, wanted]) => (wanted ? before.catalogue[name] !== true : !canDecline(before, name, offers)))
    .map(([name, wanted]) => ({ field: `spec.addons.catalogue.${name}`, message: entryFault(name, wanted, offers) }));
  return [{ field: cniField, message: cniFault(before, after, offers) }, ...faults].flatMap(({ field, message }) =>
    message === undefined ? [] : { field, message },
  );
}

/** It was off already, or has left the catalogue since it was chosen. */
function canDecline({ catalogue }: Choice, name: string, offers: readonly Offer[]): boolean {
  return catalogue[name] === false || (catalogue[name] === true && !offers.some((offer) => offer.name === name));
}
