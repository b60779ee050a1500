"use client";

import type { PlanView, Versioned } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { fieldError } from "@/api/errors.ts";
import { useTRPCClient } from "@/api/trpc.ts";
import { useEdits } from "@/api/use-edits.ts";
import { Checkbox, Input } from "@/components/controls.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { Field } from "@/components/field.tsx";
import { changeOf, flagsOf, planFieldNames, planFields, textsOf } from "./plan-form.ts";

/** Without `plan`, a new one. */
export function PlanDialog({ plan, onClose }: { plan?: Versioned<PlanView>; onClose: () => void }): ReactNode {
  const client = useTRPCClient();
  const verb = plan ? "update" : "create";
  const [name, setName] = useState(plan?.name ?? "");
  const form = useEdits({ ...textsOf(plan), isDefault: plan?.isDefault ?? false }, plan?.resourceVersion);
  const { values, changed, resourceVersion } = form;
  const save = useMutation({
    mutationFn: async () => {
      const request = { name: name.trim(), isDefault: changed.isDefault, ...changeOf(changed) };
      if (plan === undefined) return client.admin.plans.create.mutate(request);
      return client.admin.plans.update.mutate({ ...request, resourceVersion });
    },
    onSuccess: onClose,
    onError: form.onError,
  });
  const defaultFlag = changed.isDefault === undefined ? [] : [changed.isDefault ? "--default" : "--no-default"];
  return (
    <FormDialog
      wide
      title={plan ? `Edit plan ${plan.name}` : "Create a plan"}
      description={
        plan &&
        "Its organisations are told. New prices apply from now on, and a new currency from next month. Lower limits stop no control plane, but can refuse writes and push out old scheduled backups."
      }
      submitLabel={plan ? "Save" : "Create plan"}
      onClose={onClose}
      onSubmit={() => save.mutate()}
      busy={save.isPending}
      error={save.error}
      fields={[...(plan ? [] : ["name"]), ...planFieldNames]}
      command={["admin", "plan", verb, name.trim() || "NAME", ...flagsOf(changed), ...defaultFlag]}
    >
      {!plan && (
        <Field label="Name" error={fieldError(save.error, "name")}>
          <Input value={name} onChange={(event) => setName(event.target.value)} />
        </Field>
      )}
      <div className="grid gap-4 sm:grid-cols-2">
        {planFieldNames.map((field) => (
          <Field key={field} label={planFields[field].label} error={fieldError(save.error, field)}>
            <Input
              placeholder={planFields[field].placeholder}
              value={values[field]}
              onChange={(event) => form.edit({ [field]: event.target.value })}
            />
          </Field>
        ))}
      </div>
      <Checkbox
        label="Start new organisations on this plan"
        checked={values.isDefault}
        onChange={(event) => form.edit({ isDefault: event.target.checked })}
      />
    </FormDialog>
  );
}
