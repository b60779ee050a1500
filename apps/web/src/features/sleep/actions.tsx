"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Sun } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { describeError } from "@/api/errors.ts";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { Notice } from "@/components/notice.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";

export function WakeButton(): ReactNode {
  const { ref, refusal } = useCluster();
  const wake = useMutation(
    useTRPC().clusters.wake.mutationOptions({ onError: (error) => toast.error(describeError(error)) }),
  );
  return (
    <Button size="sm" refusal={refusal("wake")} disabled={wake.isPending} onClick={() => wake.mutate(ref)}>
      <Sun /> Wake
    </Button>
  );
}

export function SleepDialog({ onClose }: { onClose: () => void }): ReactNode {
  const trpc = useTRPC();
  const { cluster, ref, command } = useCluster();
  const { wakeOnConnect } = cluster.spec.sleep;
  const nodes = useQuery(trpc.clusters.nodes.queryOptions(ref)).data?.items ?? [];
  const sleep = useMutation(trpc.clusters.sleep.mutationOptions({ onSuccess: onClose }));
  return (
    <FormDialog
      title={`Put ${cluster.name} to sleep?`}
      description={`Its processes stop and its data is kept. ${
        wakeOnConnect ? "The next connection wakes it." : "Its API does not answer until it is woken."
      }`}
      submitLabel="Put to sleep"
      onSubmit={() => sleep.mutate(ref)}
      onClose={onClose}
      busy={sleep.isPending}
      error={sleep.error}
      command={command("sleep")}
    >
      {nodes.length > 0 && (
        <Notice tone="warning" title="The cluster has nodes">
          {wakeOnConnect
            ? "A kubelet that still runs will wake it again."
            : "Pods keep running, but nothing is scheduled or repaired meanwhile."}
        </Notice>
      )}
    </FormDialog>
  );
}
