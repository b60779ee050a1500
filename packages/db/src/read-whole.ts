import { isRecord } from "@airfield/domain";

/** The only required relations whose rows are ever deleted. */
const owners = ["cluster", "organization"];
const maxTries = 20;

function lacksOwner(found: unknown): boolean {
  if (Array.isArray(found)) return found.some(lacksOwner);
  return isRecord(found) && owners.some((owner) => found[owner] === null || lacksOwner(found[owner]));
}

/**
 * For a read that includes its rows' cluster or organisation without holding them. Prisma fetches those in later
 * statements, and gives null for one deleted in between. Such a row is gone as well, so a new read does not have it;
 * dropping it here instead would leave a page short.
 */
export async function readWhole<Found>(read: () => Promise<Found>): Promise<Found> {
  for (let tries = 0; tries < maxTries; tries++) {
    const found = await read();
    if (!lacksOwner(found)) return found;
  }
  throw new Error(`In each of ${maxTries} reads, a row's cluster or organisation was deleted meanwhile.`);
}
