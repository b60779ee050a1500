"use client";

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { fieldError } from "@/api/errors.ts";
import { useTRPC } from "@/api/trpc.ts";
import { Badge } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { Input } from "@/components/controls.tsx";
import { Details } from "@/components/details.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { Field } from "@/components/field.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { UnconfirmedNotice } from "@/features/shell/unconfirmed-notice.tsx";
import { useViewer } from "@/features/shell/viewer.tsx";
import { ProviderRefusal } from "../entry/provider.tsx";
import { PersonalTokens } from "../keys/personal-tokens.tsx";
import { Sessions } from "./sessions.tsx";
import { SignInMethods } from "./sign-in-methods.tsx";

function RenameDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [name, setName] = useState(useViewer().name);
  const rename = useMutation(useTRPC().me.rename.mutationOptions({ onSuccess: onClose }));
  return (
    <FormDialog
      title="Change your name"
      submitLabel="Save"
      onClose={onClose}
      onSubmit={() => rename.mutate({ name })}
      busy={rename.isPending}
      error={rename.error}
      fields={["name"]}
    >
      <Field label="Your name" error={fieldError(rename.error, "name")}>
        <Input required autoComplete="name" value={name} onChange={(event) => setName(event.target.value)} />
      </Field>
    </FormDialog>
  );
}

export function Account(): ReactNode {
  const { name, email, operator } = useViewer();
  const [renaming, setRenaming] = useState(false);
  return (
    <>
      <PageHeader title="Your account" badge={operator && <Badge tone="info">Operator</Badge>} />
      <ProviderRefusal />
      <UnconfirmedNotice scope="own" />
      <Card
        title="Profile"
        actions={
          <Button size="sm" onClick={() => setRenaming(true)}>
            Change name
          </Button>
        }
      >
        <Details
          items={[
            ["Name", name],
            ["Email", email],
          ]}
        />
      </Card>
      <SignInMethods />
      <PersonalTokens />
      <Sessions />
      {renaming && <RenameDialog onClose={() => setRenaming(false)} />}
    </>
  );
}
