"use client";

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { fieldError } from "@/api/errors.ts";
import { useTRPC } from "@/api/trpc.ts";
import { Input } from "@/components/controls.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { Field } from "@/components/field.tsx";

const fields = [
  { name: "hostname", label: "Hostname", hint: undefined },
  { name: "org", label: "Organisation", hint: "Check first that the domain is theirs." },
  { name: "reason", label: "Reason", hint: "Both organisations see it." },
] as const;

export function AssignHostnameDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [input, setInput] = useState({ hostname: "", org: "", reason: "" });
  const assign = useMutation(
    useTRPC().admin.hostnames.assign.mutationOptions({
      onSuccess: ({ hostname, org, takenFrom }) => {
        const description = takenFrom && `It was taken from ${takenFrom.org}/${takenFrom.name}.`;
        toast.success(`Assigned ${hostname} to ${org}`, { description });
        onClose();
      },
    }),
  );
  const { hostname, org, reason } = input;
  return (
    <FormDialog
      danger
      title="Assign a hostname"
      description="Only this organisation's clusters can have it from now on. Another's cluster loses it at once, with any nodes and kubeconfigs that use it."
      submitLabel="Assign"
      onClose={onClose}
      onSubmit={() => assign.mutate(input)}
      busy={assign.isPending}
      error={assign.error}
      fields={Object.keys(input)}
      command={["admin", "hostname", "assign", hostname || "HOSTNAME", org || "ORG", "--reason", reason || "TEXT"]}
    >
      {fields.map(({ name, label, hint }) => (
        <Field key={name} label={label} hint={hint} error={fieldError(assign.error, name)}>
          <Input
            required
            autoComplete="off"
            value={input[name]}
            onChange={({ target }) => setInput({ ...input, [name]: target.value })}
          />
        </Field>
      ))}
    </FormDialog>
  );
}
