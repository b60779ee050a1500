"use client";

import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Building2 } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { fieldError } from "@/api/errors.ts";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Input } from "@/components/controls.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { Field } from "@/components/field.tsx";
import { EmptyState } from "@/components/states.tsx";
import { clustersPath } from "./navigation.ts";
import { useViewer } from "./viewer.tsx";

export function CreateOrganizationDialog({ onClose }: { onClose: () => void }): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const router = useRouter();
  const [name, setName] = useState("");
  const create = useMutation(
    trpc.orgs.create.mutationOptions({
      onSuccess: async (organization) => {
        // The next page checks the viewer's memberships.
        await queryClient.refetchQueries(trpc.me.get.queryFilter());
        router.push(clustersPath(organization.name));
        onClose();
      },
    }),
  );
  return (
    <FormDialog
      title="Create an organisation"
      description="An organisation has its own clusters, members and API keys. You will be its owner."
      submitLabel="Create organisation"
      onSubmit={() => create.mutate({ name: name.trim() })}
      onClose={onClose}
      busy={create.isPending}
      error={create.error}
      fields={["name"]}
      command={["org", "create", name.trim() || "NAME"]}
    >
      <Field label="Name" hint="Lower-case letters, digits and hyphens." error={fieldError(create.error, "name")}>
        <Input required autoComplete="off" value={name} onChange={(event) => setName(event.target.value)} />
      </Field>
    </FormDialog>
  );
}

export function NoOrganization(): ReactNode {
  const [creating, setCreating] = useState(false);
  const { mayCreateOrganizations } = useViewer();
  const action = mayCreateOrganizations && (
    <Button variant="primary" onClick={() => setCreating(true)}>
      Create organisation
    </Button>
  );
  return (
    <>
      <EmptyState icon={Building2} title="You are not in an organisation yet" action={action}>
        Clusters belong to an organisation. {mayCreateOrganizations ? "Create one, or ask" : "Ask"} your team for an
        invitation.
      </EmptyState>
      {creating && <CreateOrganizationDialog onClose={() => setCreating(false)} />}
    </>
  );
}
