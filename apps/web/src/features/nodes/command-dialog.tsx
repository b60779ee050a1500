"use client";

import type { JoinPurpose, NodeCommand } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { CodeBlock } from "@/components/code-block.tsx";
import { Options, Select } from "@/components/controls.tsx";
import { Dialog, DialogActions, FormDialog } from "@/components/dialog.tsx";
import { Field } from "@/components/field.tsx";
import { Notice } from "@/components/notice.tsx";
import { formatTime } from "@/components/time.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";

const lifetimes = { "15m": "15 minutes", "1h": "1 hour", "24h": "24 hours", "7d": "7 days" };

const wording = {
  join: {
    title: "Join a node",
    purpose: "One command joins any number of machines, until its token expires or is revoked.",
    use: "Run this as root on a machine with kubeadm, the kubelet and a container runtime.",
  },
  move: {
    title: "Move nodes over",
    purpose: "The script gives a node the current hostname, the current CA and a new certificate.",
    use: "Run this as root on each node. Its pods keep running, and if it fails the node is left as it was.",
  },
};

function MadeCommand({ made, onClose }: { made: NodeCommand; onClose: () => void }): ReactNode {
  const { title, use } = wording[made.purpose];
  return (
    <Dialog wide title={title} description={use} onClose={onClose}>
      {made.warnings.map((warning) => (
        <Notice key={warning} tone="warning" title={warning} />
      ))}
      <CodeBlock text={made.command} label="the command" />
      {made.cloudInit && (
        <div className="space-y-1.5">
          <p className="text-muted">Or give a new machine this as its cloud-init user data.</p>
          <CodeBlock text={made.cloudInit} label="the user data" />
        </div>
      )}
      <p className="text-[13px] text-muted">
        The token is shown only now. It works until {formatTime(made.expiresAt)}; keep it as you would a password.
      </p>
      <DialogActions>
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </DialogActions>
    </Dialog>
  );
}

export function CommandDialog({ purpose, onClose }: { purpose: JoinPurpose; onClose: () => void }): ReactNode {
  const trpc = useTRPC();
  const { ref, command } = useCluster();
  const [ttl, setTtl] = useState("24h");
  // The answer holds a secret.
  const create = useMutation(trpc.clusters.joinTokens.create.mutationOptions({ gcTime: 0 }));
  if (create.data) return <MadeCommand made={create.data} onClose={onClose} />;
  return (
    <FormDialog
      title={wording[purpose].title}
      description={wording[purpose].purpose}
      submitLabel="Make the command"
      onSubmit={() => create.mutate({ ...ref, purpose, ttl })}
      onClose={onClose}
      busy={create.isPending}
      error={create.error}
      command={command(`${purpose}-command`, "--ttl", ttl)}
    >
      <Field label="Lifetime of its token">
        <Select value={ttl} onChange={(event) => setTtl(event.target.value)}>
          <Options choices={lifetimes} />
        </Select>
      </Field>
    </FormDialog>
  );
}
