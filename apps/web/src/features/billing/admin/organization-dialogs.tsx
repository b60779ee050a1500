"use client";

import type { OperatorAccountView } from "@airfield/domain";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { fieldError } from "@/api/errors.ts";
import { useTRPC, useTRPCClient } from "@/api/trpc.ts";
import { useEdits } from "@/api/use-edits.ts";
import { ConfirmDialog } from "@/components/confirm-dialog.tsx";
import { Input, Select, Textarea } from "@/components/controls.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { Field } from "@/components/field.tsx";
import { saveFile } from "@/components/save-file.ts";

export interface AccountDialogProps {
  account: OperatorAccountView;
  onClose: () => void;
}

export function SetPlanDialog({ account, onClose }: AccountDialogProps): ReactNode {
  const org = account.name;
  const trpc = useTRPC();
  const plans = useQuery(trpc.admin.plans.list.queryOptions({ limit: 500 }));
  const { values, edit, resourceVersion, onError } = useEdits(
    { plan: account.plan?.name ?? "" },
    account.resourceVersion,
  );
  const { plan } = values;
  const assign = useMutation(trpc.admin.orgs.setPlan.mutationOptions({ onSuccess: onClose, onError }));
  return (
    <FormDialog
      title={`Set the plan of ${org}`}
      description="Its prices apply from now on, or from next month if they are in another currency. Clusters above its limits keep running."
      submitLabel="Set plan"
      onClose={onClose}
      onSubmit={() => assign.mutate({ org, plan: plan || null, resourceVersion })}
      busy={assign.isPending}
      disabled={plans.data === undefined}
      error={assign.error ?? plans.error}
      command={["admin", "org", "set-plan", org, plan || "--none"]}
    >
      <Field label="Plan">
        <Select value={plan} onChange={(event) => edit({ plan: event.target.value })}>
          <option value="">None: no limits, no prices</option>
          {plans.data?.items.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      </Field>
    </FormDialog>
  );
}

export function SuspendDialog({ account: { name: org }, onClose }: AccountDialogProps): ReactNode {
  const [reason, setReason] = useState("");
  const suspend = useMutation(useTRPC().admin.orgs.suspend.mutationOptions({ onSuccess: onClose }));
  return (
    <ConfirmDialog
      expected={org}
      title={`Suspend ${org}?`}
      description="Its control planes and its meters stop. All data stays, and resuming brings everything back."
      submitLabel="Suspend"
      onClose={onClose}
      onSubmit={() => suspend.mutate({ org, reason })}
      busy={suspend.isPending}
      error={suspend.error}
      fields={["reason"]}
      command={["admin", "org", "suspend", org, "--reason", reason.trim() || "TEXT"]}
    >
      <Field label="Reason" hint="Its members see this." error={fieldError(suspend.error, "reason")}>
        <Textarea value={reason} onChange={(event) => setReason(event.target.value)} />
      </Field>
    </ConfirmDialog>
  );
}

export function ResumeDialog({ account: { name: org, suspension }, onClose }: AccountDialogProps): ReactNode {
  const resume = useMutation(useTRPC().admin.orgs.resume.mutationOptions({ onSuccess: onClose }));
  const billing = suspension?.sources.includes("billing") ? " This also lifts the billing system's suspension." : "";
  return (
    <FormDialog
      title={`Resume ${org}?`}
      description={`Its control planes start again, and each is metered once it is ready.${billing}`}
      submitLabel="Resume"
      onClose={onClose}
      onSubmit={() => resume.mutate({ org })}
      busy={resume.isPending}
      error={resume.error}
      command={["admin", "org", "resume", org]}
    />
  );
}

export function StripeDialog({ account, onClose }: AccountDialogProps): ReactNode {
  const { name: org, stripe } = account;
  const { values, edit, resourceVersion, onError } = useEdits(
    { customer: stripe?.customerId ?? "" },
    account.resourceVersion,
  );
  const { customer } = values;
  const link = useMutation(useTRPC().admin.orgs.linkStripe.mutationOptions({ onSuccess: onClose, onError }));
  return (
    <FormDialog
      title={`Link ${org} to Stripe`}
      description="Usage is reported to this customer, and an overdue invoice suspends the organisation after a grace period."
      submitLabel="Save"
      onClose={onClose}
      onSubmit={() => link.mutate({ org, customerId: customer.trim() || null, resourceVersion })}
      busy={link.isPending}
      error={link.error}
      fields={["customerId"]}
      command={["admin", "org", "link-stripe", org, customer.trim() || "--none"]}
    >
      <Field label="Customer id" hint="Leave it empty to unlink." error={fieldError(link.error, "customerId")}>
        <Input placeholder="cus_…" value={customer} onChange={(event) => edit({ customer: event.target.value })} />
      </Field>
    </FormDialog>
  );
}

export function ExportUsageDialog({ account: { id, name }, onClose }: AccountDialogProps): ReactNode {
  const client = useTRPCClient();
  const [period, setPeriod] = useState("");
  const download = useMutation({
    mutationFn: () => client.admin.usage.export.query({ organizationId: id, period: period.trim() || undefined }),
    onSuccess(result) {
      saveFile(`${name}-usage-${result.period}.csv`, result.csv);
      onClose();
    },
  });
  return (
    <FormDialog
      title={`Export the usage of ${name}`}
      submitLabel="Export CSV"
      onClose={onClose}
      onSubmit={() => download.mutate()}
      busy={download.isPending}
      error={download.error}
      fields={["period"]}
      command={["admin", "usage", id, "--csv", ...(period.trim() ? ["--period", period.trim()] : [])]}
    >
      <Field label="Month" hint="Leave it empty for this month." error={fieldError(download.error, "period")}>
        <Input placeholder="YYYY-MM" value={period} onChange={(event) => setPeriod(event.target.value)} />
      </Field>
    </FormDialog>
  );
}
