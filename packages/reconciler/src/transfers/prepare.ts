import { openBackup } from "../backups/files.ts";
import { phaseChange, refusal, type TransferPass } from "./pass.ts";
import { catchUp } from "./revisions.ts";
import { reserveTarget } from "./target.ts";

/** A drain would otherwise pause every cluster of a store at once, and take every slot of the workers. */
export const movesAtOnce = 2;

export async function takeTurn(pass: TransferPass): Promise<void> {
  const storeId = pass.transfer.sourceDatastoreId ?? "";
  if ((await pass.services.store.transfers.countLeaving(storeId)) >= movesAtOnce) return;
  await pass.record("take the move's turn", async (tx) => {
    await tx.datastores.lockAdmission();
    if ((await tx.transfers.countLeaving(storeId)) >= movesAtOnce) return {};
    return { ...(await reserveTarget(pass, tx)), ...phaseChange("advancing") };
  });
}

/** Reads the whole file, so that a damaged one is refused before anything is touched. */
export async function checkBackup(pass: TransferPass): Promise<void> {
  const { backupId, toVersion } = pass.transfer;
  const binaries = toVersion === null ? undefined : await pass.runtime.prepare(toVersion);
  if (binaries?.state === "failed") throw refusal(`Kubernetes ${toVersion} could not be fetched: ${binaries.cause}`);
  if (binaries?.state === "fetching") return pass.say(`Fetching Kubernetes ${toVersion}.`);
  await openBackup(pass.services, backupId ?? "", async ({ pages }) => {
    for await (const _ of pages);
  });
  await pass.record("enter the phase advancing", async (tx) => ({
    ...(await reserveTarget(pass, tx)),
    ...phaseChange("advancing"),
  }));
}

/** Closes most of the gap while the cluster still takes writes. */
export async function advanceTarget(pass: TransferPass): Promise<void> {
  if (await catchUp(pass, await pass.source(), await pass.target())) await pass.enter("copying");
}
