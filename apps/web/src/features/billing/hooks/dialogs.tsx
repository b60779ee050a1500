"use client";

import type { HookView, HookWithSecret } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { fieldError } from "@/api/errors.ts";
import { Input, Options, Select } from "@/components/controls.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { Field } from "@/components/field.tsx";
import { Notice } from "@/components/notice.tsx";
import { SecretDialog } from "@/features/identity/secret-dialog.tsx";
import type { HookScope } from "./hook-scope.ts";

interface DialogProps {
  scope: HookScope;
  onClose: () => void;
}

const overlaps = { "0s": "Stop using it now", "1h": "1 hour", "24h": "24 hours", "7d": "7 days" };

function ShownOnce({ hook, onClose }: { hook: HookWithSecret; onClose: () => void }): ReactNode {
  return (
    <SecretDialog
      title="Copy the signing secret"
      description="It is not shown again. The receiver verifies each event with it."
      secret={hook.secret}
      label="the secret"
      onClose={onClose}
    >
      {hook.warnings.map((warning) => (
        <Notice key={warning} tone="warning" title={warning.replace(/^url: /, "")} />
      ))}
    </SecretDialog>
  );
}

export function CreateHookDialog({ scope, onClose }: DialogProps): ReactNode {
  const [url, setUrl] = useState("");
  const [description, setDescription] = useState("");
  const create = useMutation({ mutationFn: () => scope.create({ url: url.trim(), description }), gcTime: 0 });
  if (create.data) return <ShownOnce hook={create.data} onClose={onClose} />;
  return (
    <FormDialog
      title="Add a hook"
      description="It gets every event from now on."
      submitLabel="Add hook"
      onClose={onClose}
      onSubmit={() => create.mutate()}
      busy={create.isPending}
      error={create.error}
      fields={["url", "description"]}
      command={scope.command(
        "create",
        "--url",
        url.trim() || "URL",
        ...(description ? ["--description", description] : []),
      )}
    >
      <Field label="URL" error={fieldError(create.error, "url")}>
        <Input
          inputMode="url"
          placeholder="https://billing.example.test/hooks"
          value={url}
          onChange={(event) => setUrl(event.target.value)}
        />
      </Field>
      <Field label="Description" hint="Optional." error={fieldError(create.error, "description")}>
        <Input value={description} onChange={(event) => setDescription(event.target.value)} />
      </Field>
    </FormDialog>
  );
}

export function RotateSecretDialog({ scope, hook: { id }, onClose }: DialogProps & { hook: HookView }): ReactNode {
  const [overlap, setOverlap] = useState("24h");
  const rotate = useMutation({ mutationFn: () => scope.rotateSecret({ id, overlap }), gcTime: 0 });
  if (rotate.data) return <ShownOnce hook={rotate.data} onClose={onClose} />;
  return (
    <FormDialog
      title="Rotate the secret"
      description="For a while events carry both signatures, so the receiver can switch without missing any."
      submitLabel="Rotate"
      onClose={onClose}
      onSubmit={() => rotate.mutate()}
      busy={rotate.isPending}
      error={rotate.error}
      command={scope.command("rotate-secret", id, "--overlap", overlap)}
    >
      <Field label="Keep the old secret for">
        <Select value={overlap} onChange={(event) => setOverlap(event.target.value)}>
          <Options choices={overlaps} />
        </Select>
      </Field>
    </FormDialog>
  );
}

export function DeleteHookDialog({
  scope,
  hook: { id, url, pending },
  onClose,
}: DialogProps & { hook: HookView }): ReactNode {
  const remove = useMutation({ mutationFn: () => scope.delete({ id }), onSuccess: onClose });
  return (
    <FormDialog
      danger
      title="Delete this hook?"
      description={`Nothing more is sent to ${url}${pending > 0 ? `, nor are the ${pending} still waiting` : ""}. Its delivery log goes too.`}
      submitLabel="Delete"
      onClose={onClose}
      onSubmit={() => remove.mutate()}
      busy={remove.isPending}
      error={remove.error}
      command={scope.command("delete", id)}
    />
  );
}
