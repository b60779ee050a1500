"use client";

import { isCancellable, type TransferPhase, transferNoun, transferPhaseTitles } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { Notice } from "@/components/notice.tsx";
import { StageList } from "@/components/stage-list.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";
import { toasts } from "@/features/console/parts.tsx";

const laterPhases: TransferPhase[] = ["advancing", "copying", "switching", "starting"];
const successShownMs = 86_400_000;

/** The cluster's restore or move while it is under way, and afterwards how it ended. */
export function TransferProgress(): ReactNode {
  const { cluster, ref, can } = useCluster();
  const cancel = useMutation(useTRPC().backups.cancelRestore.mutationOptions(toasts("Cancelling the restore.")));
  const { transfer } = cluster.status;
  if (transfer === null) return null;
  const { kind, phase, message, backupId, from, to, startedAt, finishedAt } = transfer;
  const what = kind === "move" ? `move off datastore ${from}` : `restore from backup ${backupId}`;

  if (finishedAt !== null) {
    if (phase === "succeeded" && Date.now() - Date.parse(finishedAt) > successShownMs) return null;
    const title = (
      <>
        The {what} {phase === "failed" ? "failed" : "finished"} <RelativeTime time={finishedAt} />
      </>
    );
    return (
      <Notice tone={phase === "failed" ? "danger" : "success"} title={title}>
        {message || `The cluster's data is on datastore ${to}.`}
      </Notice>
    );
  }
  if (phase === "reverting") {
    return (
      <Notice tone="warning" title={transferPhaseTitles.reverting}>
        {message}
      </Notice>
    );
  }
  const phases: TransferPhase[] = [kind === "move" ? "queued" : "checking", ...laterPhases];
  const cancellable = transferNoun(kind) === "restore" && isCancellable(transfer) && can("member");
  return (
    <Card
      title={`The ${what}`}
      description={
        <>
          Started <RelativeTime time={startedAt} />. {message}
        </>
      }
      footer={cancellable && <CliHint command={["backup", "cancel-restore", ref.name, "--org", ref.org]} />}
      actions={
        cancellable && (
          <Button size="sm" busy={cancel.isPending} onClick={() => cancel.mutate(ref)}>
            Cancel restore
          </Button>
        )
      }
    >
      <StageList titles={phases.map((each) => transferPhaseTitles[each])} reached={phases.indexOf(phase)} />
    </Card>
  );
}
