"use client";

import { type ClusterStatus, type RotationStage, type RotationTarget, rotationTitles } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { cn } from "@/components/class-names.ts";
import { FormDialog } from "@/components/dialog.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";
import { ForceChoice, useDependents } from "@/features/nodes/dependents.tsx";

const stages: { stage: RotationStage; title: string; text: string }[] = [
  { stage: "trusting", title: "Trust both", text: "The new keys are trusted beside the old." },
  { stage: "switching", title: "Switch", text: "Signing moves to the new keys." },
  { stage: "waiting", title: "Confirm", text: "Time to move clients over." },
  { stage: "retiring", title: "Retire", text: "The old keys are refused." },
];

export function retirementWarning(target: RotationTarget): string {
  return target === "ca"
    ? "Kubeconfigs that rely on the old CAs stop working."
    : "Service-account tokens signed with the old key stop working.";
}

function ConfirmRotationDialog({ target, onClose }: { target: RotationTarget; onClose: () => void }): ReactNode {
  const trpc = useTRPC();
  const { ref, command } = useCluster();
  const dependents = useDependents().filter(({ dependsOn }) => dependsOn.formerAuthority);
  const [force, setForce] = useState(false);
  const confirm = useMutation(trpc.clusters.confirmRotation.mutationOptions({ onSuccess: onClose }));
  return (
    <FormDialog
      danger
      title="Retire the old keys"
      description={`${retirementWarning(target)} This cannot be undone.`}
      submitLabel="Retire the old keys"
      onSubmit={() => confirm.mutate({ ...ref, force })}
      disabled={dependents.length > 0 && !force}
      onClose={onClose}
      busy={confirm.isPending}
      error={confirm.error}
      command={command("rotate", target, "--confirm", ...(force ? ["--force"] : []))}
    >
      <ForceChoice dependents={dependents} force={force} onChange={setForce} />
    </FormDialog>
  );
}

export function RotationProgress({ rotation }: { rotation: NonNullable<ClusterStatus["rotation"]> }): ReactNode {
  const { can, refusal } = useCluster();
  const stopped = refusal("connect");
  const [confirming, setConfirming] = useState(false);
  const shown = stages.filter(({ stage }) => rotation.target !== "certificates" || stage === "switching");
  const reached = shown.findIndex(({ stage }) => stage === rotation.stage);
  const held = useDependents().some(({ dependsOn }) => dependsOn.formerAuthority);
  const needsConfirmation = rotation.stage === "waiting" && (!rotation.confirmed || held);
  return (
    <Card
      title={`Rotating ${rotationTitles[rotation.target]}`}
      description={
        <>
          Started <RelativeTime time={rotation.startedAt} />. {stopped && "It goes on when the cluster runs again."}
        </>
      }
      actions={
        needsConfirmation &&
        can("admin") && (
          <Button variant="primary" size="sm" refusal={stopped} onClick={() => setConfirming(true)}>
            Confirm rotation
          </Button>
        )
      }
    >
      <ol className="grid gap-3 sm:auto-cols-fr sm:grid-flow-col">
        {shown.map(({ stage, title, text }, index) => (
          <li key={stage} aria-current={index === reached ? "step" : undefined} className="text-[13px]">
            <span
              className={cn(
                "mb-2 block h-1.5 rounded-full bg-line",
                index < reached && "bg-success",
                index === reached && "bg-info",
                index === reached && !needsConfirmation && !stopped && "motion-safe:animate-pulse",
              )}
            />
            <p className={cn("font-medium", index > reached && "text-muted")}>{title}</p>
            <p className="text-muted text-xs">{text}</p>
          </li>
        ))}
      </ol>
      {confirming && <ConfirmRotationDialog target={rotation.target} onClose={() => setConfirming(false)} />}
    </Card>
  );
}
