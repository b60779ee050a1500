"use client";

import type { PlanView } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { fieldError } from "@/api/errors.ts";
import { useTRPCClient } from "@/api/trpc.ts";
import { Checkbox, Input } from "@/components/controls.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { Field } from "@/components/field.tsx";
import { changeOf, flagsOf, planFieldNames, planFields, textsOf } from "./plan-form.ts";

/** Without `plan`, a new one. */
export function PlanDialog({ plan, onClose }: { plan?: PlanView; onClose: () => void }): ReactNode {
  const client = useTRPCClient();
  const verb = plan ? "update" : "create";
  const wasDefault = plan?.isDefault ?? false;
  const [name, setName] = useState(plan?.name ?? "");
  const [texts, setTexts] = useState(textsOf(plan));
  const [isDefault, setIsDefault] = useState(wasDefault);
  const save = useMutation({
    mutationFn: async () => client.admin.plans[verb].mutate({ name: name.trim(), isDefault, ...changeOf(texts) }),
    onSuccess: onClose,
  });
  const defaultFlag = isDefault === wasDefault ? [] : [isDefault ? "--default" : "--no-default"];
  return (
    <FormDialog
      title={plan ? `Edit plan ${plan.name}` : "Create a plan"}
      description={plan && "New prices apply to the whole open month. Lower limits stop nothing that already runs."}
      submitLabel={plan ? "Save" : "Create plan"}
      onClose={onClose}
      onSubmit={() => save.mutate()}
      busy={save.isPending}
      error={save.error}
      fields={[...(plan ? [] : ["name"]), ...planFieldNames]}
      command={["admin", "plan", verb, name.trim() || "NAME", ...flagsOf(textsOf(plan), texts), ...defaultFlag]}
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
              value={texts[field]}
              onChange={(event) => setTexts({ ...texts, [field]: event.target.value })}
            />
          </Field>
        ))}
      </div>
      <Checkbox
        label="Start new organisations on this plan"
        checked={isDefault}
        onChange={(event) => setIsDefault(event.target.checked)}
      />
    </FormDialog>
  );
}
