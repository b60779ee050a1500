// What a restore or a move means for the cluster's ordinary passes.
import type { ClusterRecord } from "@airfield/db";
import { isUnderWay } from "@airfield/domain";
import { backoffMs } from "../../../engine/backoff.ts";

const lookMs = { queued: 30_000, degraded: 2000, working: 200 };

export function nextTransferLook({ transfer, status }: ClusterRecord): Date | null {
  if (transfer === null || !isUnderWay(transfer)) return null;
  const { phase, attempts } = transfer;
  const usual = phase === "starting" && status.phase === "Degraded" ? lookMs.degraded : lookMs.working;
  return new Date(Date.now() + (phase === "queued" ? lookMs.queued : attempts > 0 ? backoffMs(attempts + 1) : usual));
}

export function transferInput({ transfer }: ClusterRecord): { writesPaused: boolean; restoreId: string | undefined } {
  const restored = transfer?.kind === "restore" && ["starting", "succeeded"].includes(transfer.phase);
  return { writesPaused: transfer?.phase === "copying", restoreId: restored ? transfer.id : undefined };
}
