"use client";

import type { Role } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { fieldError } from "@/api/errors.ts";
import { useTRPCClient } from "@/api/trpc.ts";
import { CliHint } from "@/components/cli-hint.tsx";
import { Input, Options, Select } from "@/components/controls.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { Field } from "@/components/field.tsx";
import { RoleField } from "../role-field.tsx";
import { SecretDialog } from "../secret-dialog.tsx";

const lifetimes = { "7d": "In 7 days", "30d": "In 30 days", "90d": "In 90 days", "365d": "In a year", never: "Never" };

/** Without `org`, a personal token. */
export function CreateKeyDialog({ org, onClose }: { org?: string; onClose: () => void }): ReactNode {
  const client = useTRPCClient();
  const [name, setName] = useState("");
  const [role, setRole] = useState<Exclude<Role, "owner">>("member");
  const [expiresIn, setExpiresIn] = useState("90d");
  const input = { name: name.trim(), expiresIn };
  const create = useMutation({
    mutationFn: () =>
      org === undefined ? client.tokens.create.mutate(input) : client.apiKeys.create.mutate({ ...input, org, role }),
  });

  if (create.data) {
    return (
      <SecretDialog
        title={`Copy the token of ${create.data.name}`}
        description="It is not shown again. Send it as a bearer token, set it as AIRFIELD_TOKEN, or paste it when this command asks."
        secret={create.data.token}
        label="the token"
        onClose={onClose}
      >
        <CliHint command={["login", "--url", location.origin]} />
      </SecretDialog>
    );
  }
  const scope = org === undefined ? ["--personal"] : ["--role", role, "--org", org];
  return (
    <FormDialog
      title={org === undefined ? "Create a personal token" : "Create an API key"}
      description={org === undefined ? "It acts as you, in all your organisations." : `It acts only in ${org}.`}
      submitLabel="Create"
      onClose={onClose}
      onSubmit={() => create.mutate()}
      busy={create.isPending}
      error={create.error}
      fields={["name"]}
      command={["apikey", "create", input.name || "NAME", "--expires-in", expiresIn, ...scope]}
    >
      <Field label="Name" hint="Say what will use it." error={fieldError(create.error, "name")}>
        <Input required autoComplete="off" value={name} onChange={(event) => setName(event.target.value)} />
      </Field>
      {org !== undefined && (
        <RoleField value={role} highest="admin" onChange={(chosen) => chosen !== "owner" && setRole(chosen)} />
      )}
      <Field label="Expires">
        <Select value={expiresIn} onChange={(event) => setExpiresIn(event.target.value)}>
          <Options choices={lifetimes} />
        </Select>
      </Field>
    </FormDialog>
  );
}
