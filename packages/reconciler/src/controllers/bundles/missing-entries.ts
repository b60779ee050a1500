import type { ClusterRecord } from "@airfield/db";
import { catalogueSetName, entriesFor, poolOrganizationId } from "@airfield/domain";
import type { ReconcilerServices } from "../../ports.ts";

interface HeldSet {
  name: string;
  objects: never[];
  held: string;
  heldAs: "applying" | "failed";
}

/**
 * The catalogue's entries that the cluster is to have, and that have no content to give. They are held, so whatever a
 * restore brought back of them stays.
 */
export async function missingEntries(
  { store }: ReconcilerServices,
  { spec, organizationId }: ClusterRecord,
  knownSets: readonly string[],
): Promise<HeldSet[]> {
  if (organizationId === poolOrganizationId) return [];
  const entries = await store.catalogue.all();
  return entriesFor(spec.addons, entries).flatMap((entryName): HeldSet[] => {
    const set = { name: catalogueSetName(entryName), objects: [] };
    if (knownSets.includes(set.name)) return [];
    const entry = entries.find(({ name }) => name === entryName);
    if (entry?.fetchError === null) return [{ ...set, heldAs: "applying", held: "Its chart is being fetched." }];
    // The cause may name the operator's own hosts.
    const held = entry
      ? "Its chart could not be fetched. Airfield keeps trying, and the operator can see why."
      : "The catalogue no longer has it. Its objects stay as they are until you turn it off.";
    return [{ ...set, heldAs: "failed", held }];
  });
}
