"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { describeError, fieldError } from "@/api/errors.ts";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { Input } from "@/components/controls.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { Field } from "@/components/field.tsx";
import { useViewer } from "@/features/shell/viewer.tsx";
import { leaveForProvider } from "../entry/auth-requests.ts";
import { NewPasswordField } from "../entry/entry-form.tsx";
import { TwoLines } from "../two-lines.tsx";

function ChangePasswordDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [currentPassword, setCurrentPassword] = useState("");
  const [password, setPassword] = useState("");
  const change = useMutation(
    useTRPC().me.changePassword.mutationOptions({
      onSuccess: () => {
        toast.success("Password changed");
        onClose();
      },
    }),
  );
  return (
    <FormDialog
      title="Change your password"
      description="Every other browser is signed out. Your personal tokens go on working."
      submitLabel="Change password"
      onClose={onClose}
      onSubmit={() => change.mutate({ currentPassword, password })}
      busy={change.isPending}
      error={change.error}
      fields={["currentPassword", "password"]}
    >
      <Field label="Present password" error={fieldError(change.error, "currentPassword")}>
        <Input
          type="password"
          required
          autoComplete="current-password"
          onChange={(event) => setCurrentPassword(event.target.value)}
        />
      </Field>
      <NewPasswordField error={change.error} onChange={setPassword} />
    </FormDialog>
  );
}

export function SignInMethods(): ReactNode {
  const { signInMethods } = useViewer();
  const provider = useQuery(useTRPC().account.options.queryOptions()).data?.singleSignOn;
  const [changing, setChanging] = useState(false);
  const link = useMutation({
    mutationFn: () => leaveForProvider("link", "/account", "/account"),
    onError: (error) => toast.error(describeError(error)),
  });
  const [hasPassword, linked] = [signInMethods.includes("password"), signInMethods.includes("oidc")];
  const row = "flex items-center justify-between gap-4 px-4 py-3";
  return (
    <Card flush title="Signing in">
      <ul className="divide-y">
        <li className={row}>
          <TwoLines first="Password" second={hasPassword ? "Set" : "Not set"} />
          {hasPassword && (
            <Button size="sm" onClick={() => setChanging(true)}>
              Change password
            </Button>
          )}
        </li>
        {provider && (
          <li className={row}>
            <TwoLines first="Single sign-on" second={linked ? `Connected to ${provider}` : "Not connected"} />
            {!linked && (
              <Button size="sm" busy={link.isPending} onClick={() => link.mutate()}>
                Connect {provider}
              </Button>
            )}
          </li>
        )}
      </ul>
      {changing && <ChangePasswordDialog onClose={() => setChanging(false)} />}
    </Card>
  );
}
