"use client";

import {
  isCancellable,
  type TransferKind,
  type TransferPhase,
  type TransferView,
  transferNoun,
  transferPhaseTitles,
} from "@airfield/domain";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { inPortalWords } from "@/api/portal-words.ts";
import { useTRPC, useTRPCClient } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { Notice } from "@/components/notice.tsx";
import { StageList } from "@/components/stage-list.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";
import { toasts } from "@/features/console/parts.tsx";
import { useViewer } from "@/features/shell/viewer.tsx";
import { RestoreDialog } from "./backup-dialogs.tsx";
import { GiveUpWrites } from "./give-up-writes.tsx";
import { GoBack } from "./moves-card.tsx";

const lastPhases: TransferPhase[] = ["copying", "switching", "starting"];
const firstPhases: Record<TransferKind, TransferPhase[]> = {
  move: ["queued", "advancing"],
  restore: ["checking", "advancing", "saving"],
  clone: ["checking", "advancing"],
};
const successShownMs = 86_400_000;

function outcomeOf({ kind, undoBackupId, to }: TransferView): string {
  if (kind === "clone")
    return "Its certificate authorities are new, so it needs new kubeconfigs, and nodes must join again.";
  return undoBackupId ? "What it replaced was backed up first." : `The cluster's data is on datastore ${to}.`;
}

function Undo({ backupId }: { backupId: string }): ReactNode {
  const { ref, refusal } = useCluster();
  const { org, name } = ref;
  const [open, setOpen] = useState(false);
  const kept = useQuery(useTRPC().backups.list.queryOptions({ org, cluster: name, kind: "restore" })).data?.items;
  const backup = kept?.find(({ id }) => id === backupId);
  if (backup === undefined) return null;
  return (
    <>
      <Button size="sm" refusal={refusal("restore")} onClick={() => setOpen(true)}>
        Undo
      </Button>
      {open && <RestoreDialog undo backup={backup} onClose={() => setOpen(false)} />}
    </>
  );
}

export function StalledTransfer({ transfer }: { transfer: TransferView }): ReactNode {
  const { kind, message, to } = transfer;
  const { backups } = useTRPCClient();
  const { operator } = useViewer();
  const { cluster, ref, can } = useCluster();
  const cancelMove = operator && <GoBack {...transfer} clusterId={cluster.id} org={ref.org} clusterName={ref.name} />;
  const cancelRestore = can("member") && (
    <GiveUpWrites
      clusterName={ref.name}
      datastore={to}
      command={["backup", "cancel-restore", ref.name, "--org", ref.org]}
      cancel={() => backups.cancelRestore.mutate({ ...ref, giveUpWrites: true })}
    />
  );
  return (
    <Notice
      tone="danger"
      title={`The ${transferNoun(kind)} needs a decision`}
      actions={kind === "move" ? cancelMove : cancelRestore}
    >
      {inPortalWords(message)}
    </Notice>
  );
}

/** The cluster's restore or move while it is under way, and afterwards how it ended. */
export function TransferProgress(): ReactNode {
  const { cluster, ref, can, refusal } = useCluster();
  const cancel = useMutation(useTRPC().backups.cancelRestore.mutationOptions(toasts("Cancelling the restore.")));
  const { transfer } = cluster.status;
  // Every tab shows one that is stalled.
  if (transfer === null || transfer.awaitsDecision) return null;
  const { kind, phase, message, backupId, from, undoBackupId, startedAt, finishedAt } = transfer;
  const what = kind === "move" ? `move off datastore ${from}` : `restore from backup ${backupId}`;

  if (finishedAt !== null) {
    if (phase === "succeeded" && Date.now() - Date.parse(finishedAt) > successShownMs) return null;
    const title = (
      <>
        The {what} {phase === "failed" ? "failed" : "finished"} <RelativeTime time={finishedAt} />
      </>
    );
    const undo = phase === "succeeded" && undoBackupId !== null && can("member") && <Undo backupId={undoBackupId} />;
    return (
      <Notice tone={phase === "failed" ? "danger" : "success"} title={title} actions={undo}>
        {inPortalWords(message) || outcomeOf(transfer)}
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
  const phases = [...firstPhases[kind], ...lastPhases];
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
          <Button size="sm" refusal={refusal("use")} busy={cancel.isPending} onClick={() => cancel.mutate(ref)}>
            Cancel restore
          </Button>
        )
      }
    >
      <StageList titles={phases.map((each) => transferPhaseTitles[each])} reached={phases.indexOf(phase)} />
    </Card>
  );
}
