"use client";

import type { RecoveryView, RecoveryWindow } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { fieldError } from "@/api/errors.ts";
import { useTRPC } from "@/api/trpc.ts";
import { Badge } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { Checkbox, Input } from "@/components/controls.tsx";
import { Details } from "@/components/details.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { Field, FormError } from "@/components/field.tsx";
import { RelativeTime, useNow } from "@/components/time.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";

const purpose = "Lets nodes join and the webhooks' own pods start. Users' writes still go to the webhooks.";

function OpenDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { ref, command } = useCluster();
  const [duration, setDuration] = useState("30m");
  const [typed, setTyped] = useState("");
  const namespaces = typed.split(/[\s,]+/).filter(Boolean);
  const open = useMutation(useTRPC().clusters.recovery.open.mutationOptions({ onSuccess: onClose }));
  return (
    <FormDialog
      title="Open a recovery window"
      description={`${purpose} It closes once they answer, and leaves their configuration as it was.`}
      submitLabel="Open window"
      onSubmit={() => open.mutate({ ...ref, duration, namespaces })}
      onClose={onClose}
      busy={open.isPending}
      error={open.error}
      fields={["duration", "namespaces"]}
      command={command("recover", "--duration", duration, ...namespaces.flatMap((name) => ["--namespace", name]))}
    >
      <Field label="Close at the latest after" hint="Up to 1d." error={fieldError(open.error, "duration")}>
        <Input required value={duration} onChange={(event) => setDuration(event.target.value)} />
      </Field>
      <Field
        label="Further namespaces"
        hint="Whose pods the webhooks need. Those of their Services, the network plugin and the system are included."
        error={fieldError(open.error, "namespaces")}
      >
        <Input placeholder="cert-manager" value={typed} onChange={(event) => setTyped(event.target.value)} />
      </Field>
    </FormDialog>
  );
}

function OpenWindow({ window }: { window: RecoveryWindow }): ReactNode {
  const [opened, expires] = [Date.parse(window.openedAt), Date.parse(window.expiresAt)];
  const left = Math.min(1, Math.max(0, (expires - useNow(1000)) / (expires - opened)));
  return (
    <>
      <div className="h-1.5 overflow-hidden rounded-full bg-subtle">
        <div className="h-full rounded-full bg-warning" style={{ width: `${100 * left}%` }} />
      </div>
      <Details
        items={[
          ["Expires", <RelativeTime key="expiry" time={window.expiresAt} />],
          ["Opened by", window.openedBy],
          ["Bypassed", window.bypassed.join(", ") || "None so far"],
          ["Pods may start in", window.namespaces.join(", ") || "None so far"],
        ]}
      />
    </>
  );
}

export function WindowCard({ window, automatic }: RecoveryView): ReactNode {
  const { recovery } = useTRPC().clusters;
  const { ref, can, refusal, command } = useCluster();
  const [opening, setOpening] = useState(false);
  const close = useMutation(recovery.close.mutationOptions());
  const setAutomatic = useMutation(recovery.setAutomatic.mutationOptions());
  const action = window ? (
    <Button
      size="sm"
      refusal={refusal("use")}
      busy={close.isPending || window.state === "closing"}
      onClick={() => close.mutate(ref)}
    >
      Close now
    </Button>
  ) : (
    <Button size="sm" variant="primary" refusal={refusal("recover")} onClick={() => setOpening(true)}>
      Open recovery window
    </Button>
  );
  return (
    <Card
      title="Recovery window"
      description={purpose}
      footer={<CliHint command={command("recover", ...(window ? ["--close"] : []))} />}
      actions={
        <>
          <Badge dot tone={window ? "warning" : "neutral"} className="capitalize">
            {window?.state ?? "closed"}
          </Badge>
          {can("admin") && action}
        </>
      }
    >
      {window && <OpenWindow window={window} />}
      <Checkbox
        label="Open one automatically"
        hint="Once for each outage in which webhooks keep nodes out, for 30 minutes. Only an owner can change this."
        checked={setAutomatic.isPending ? setAutomatic.variables.automatic : automatic}
        disabled={!can("owner") || refusal("use") !== undefined}
        onChange={(event) => setAutomatic.mutate({ ...ref, automatic: event.target.checked })}
      />
      <FormError error={close.error ?? setAutomatic.error} />
      {opening && <OpenDialog onClose={() => setOpening(false)} />}
    </Card>
  );
}
