import type { OrganizationRecord, Repositories, Store } from "@airfield/db";
import { orNotFound } from "@airfield/domain";
import { refuseIfOrganizationDeleting } from "../identity/organizations.ts";

/** Creates in one organisation take turns, which is what makes idempotency keys and quotas exact. */
export async function lockForCreation(tx: Repositories, { id, slug }: OrganizationRecord): Promise<void> {
  refuseIfOrganizationDeleting(orNotFound(await tx.organizations.lock(id), "organisation", slug));
}

class Rehearsed<Result> extends Error {
  readonly result: Result;

  constructor(result: Result) {
    super("A dry run is rolled back.");
    this.result = result;
  }
}

/** A dry run takes the real path and is rolled back, so it refuses exactly what the real call would. */
export async function transactionOrDryRun<Result>(
  store: Store,
  dryRun: boolean,
  work: (tx: Repositories) => Promise<Result>,
): Promise<Result> {
  try {
    return await store.transaction(async (tx) => {
      const result = await work(tx);
      if (dryRun) throw new Rehearsed(result);
      return result;
    });
  } catch (error) {
    if (error instanceof Rehearsed) return error.result as Result;
    throw error;
  }
}
