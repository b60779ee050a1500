"use client";

import { type RotationTarget, refuseField, rotationTitles } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { useTRPCClient } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { Checkbox } from "@/components/controls.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";
import { authorityFields, useOwnAuthority } from "./own-authority.tsx";
import { retirementWarning } from "./rotation-progress.tsx";

interface Choice {
  target: RotationTarget;
  title: string;
  text: string;
  imports?: boolean;
}

const choices: Choice[] = [
  {
    target: "certificates",
    title: "Renew certificates",
    text: "Issues every certificate anew, under the same CAs. Clients need no change.",
  },
  {
    target: "ca",
    title: "Rotate CAs",
    text: "Replaces the three CAs in stages. Clients and nodes need the new CA before the last one.",
  },
  {
    target: "ca",
    title: "Import a CA",
    text: "Rotates the CAs, with your own root or intermediate as the cluster's CA.",
    imports: true,
  },
  {
    target: "service-account-key",
    title: "Rotate service-account key",
    text: "Replaces the key that signs service-account tokens, in stages.",
  },
];

function RotateDialog({ choice, onClose }: { choice: Choice; onClose: () => void }): ReactNode {
  const { target, title, text, imports } = choice;
  const client = useTRPCClient();
  const { ref, command } = useCluster();
  const authority = useOwnAuthority();
  const [confirm, setConfirm] = useState(false);
  const rotate = useMutation({
    mutationFn: async () => {
      if (imports && !authority.input) throw refuseField("", "Give the CA: a certificate and key, or a PKCS#12 file.");
      return client.clusters.rotate.mutate({ ...ref, target, confirm, certificateAuthority: authority.input });
    },
    onSuccess: () => {
      toast.success(`Started a rotation of ${rotationTitles[target]}.`);
      onClose();
      scrollTo({ top: 0 });
    },
  });
  return (
    <FormDialog
      wide={imports}
      title={title}
      description={text}
      submitLabel="Start rotation"
      onSubmit={() => rotate.mutate()}
      onClose={onClose}
      busy={rotate.isPending}
      error={rotate.error}
      fields={authorityFields}
      command={command("rotate", target, ...authority.flags, ...(confirm ? ["--wait"] : []))}
    >
      {imports && authority.fields(rotate.error)}
      {target !== "certificates" && (
        <Checkbox
          label="Retire the old keys without asking again"
          hint={`${retirementWarning(target)} Left off, the rotation waits for you before that.`}
          checked={confirm}
          onChange={(event) => setConfirm(event.target.checked)}
        />
      )}
    </FormDialog>
  );
}

export function RotationsCard(): ReactNode {
  const { cluster, refusal } = useCluster();
  const [chosen, setChosen] = useState<Choice>();
  return (
    <Card flush title="Rotation" description={refusal("rotation")}>
      <ul className="divide-y">
        {choices.map((choice) => (
          <li key={choice.title} className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
            <p className="flex-1 basis-64 text-[13px] text-muted">{choice.text}</p>
            <Button
              size="sm"
              disabled={cluster.status.phase === "Provisioning"}
              refusal={refusal(choice.target === "certificates" ? "reissue" : "rotation")}
              onClick={() => setChosen(choice)}
            >
              {choice.title}
            </Button>
          </li>
        ))}
      </ul>
      {chosen && <RotateDialog choice={chosen} onClose={() => setChosen(undefined)} />}
    </Card>
  );
}
