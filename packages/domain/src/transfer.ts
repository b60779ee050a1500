import { z } from "zod";

/** `clone` is a restore as a new cluster. */
export const transferKind = z.enum(["restore", "clone", "move"]);
export type TransferKind = z.infer<typeof transferKind>;

export const transferPhase = z.enum([
  "queued",
  "checking",
  "advancing",
  "saving",
  "copying",
  "switching",
  "starting",
  "reverting",
  "succeeded",
  "failed",
]);
export type TransferPhase = z.infer<typeof transferPhase>;

export const transferPhaseTitles: Record<TransferPhase, string> = {
  queued: "Waiting for its turn",
  checking: "Checking the backup",
  advancing: "Advancing the target's revision",
  saving: "Backing up what it replaces, with writes paused",
  copying: "Copying and verifying the data, with writes paused",
  switching: "Stopping the control plane and switching",
  starting: "Starting the control plane",
  reverting: "Going back to the data as it was",
  succeeded: "Done",
  failed: "Failed",
};

export function transferNoun(kind: TransferKind): "move" | "restore" {
  return kind === "move" ? "move" : "restore";
}

export function isUnderWay(transfer: { phase: TransferPhase } | null): boolean {
  return transfer !== null && transfer.phase !== "succeeded" && transfer.phase !== "failed";
}

/** Until the switch, nothing has run on the copy. */
export function isCancellable({ phase }: { phase: TransferPhase }): boolean {
  return transferPhase.options.indexOf(phase) <= transferPhase.options.indexOf("switching");
}

export const transferView = z.object({
  id: z.string(),
  kind: transferKind.describe("clone is a restore as a new cluster"),
  phase: transferPhase,
  message: z.string().describe("What it waits for, or why it failed"),
  backupId: z.string().nullable(),
  undoBackupId: z.string().nullable().describe("The backup of what a restore replaces"),
  awaitsDecision: z.boolean().describe("The copy is lost. Going back gives up the writes that it may have taken."),
  from: z.string().nullable().describe("The datastore that it leaves"),
  to: z.string().nullable().describe("The datastore that it fills; null until one is chosen"),
  startedAt: z.iso.datetime(),
  finishedAt: z.iso.datetime().nullable(),
});
export type TransferView = z.infer<typeof transferView>;

export const moveView = transferView.extend({ clusterId: z.string(), clusterName: z.string(), org: z.string() });
export type MoveView = z.infer<typeof moveView>;

const ceilingStep = 5000;

/**
 * A revision that the store has not reached, and will not before its next check. It rises in steps, so that it is
 * seldom written, and never falls, so that it still holds for what a wiped store once served.
 */
export function revisionCeiling(before: number | undefined, revision: number): number {
  return Math.max(before ?? 0, (Math.floor(revision / ceilingStep) + 2) * ceilingStep);
}
