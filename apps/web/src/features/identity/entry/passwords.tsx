"use client";

import type { DerivedAccess } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC, useTRPCClient } from "@/api/trpc.ts";
import { CodeBlock } from "@/components/code-block.tsx";
import { LossList } from "../loss-list.tsx";
import { signIn } from "./auth-requests.ts";
import { EmailField, EntryForm, NewPasswordField } from "./entry-form.tsx";
import { OneTimeLink } from "./one-time-link.tsx";
import { backToSignIn, Panel, PanelLink } from "./panel.tsx";

export function ForgotPassword({ mail }: { mail: boolean }): ReactNode {
  const request = useMutation(useTRPC().account.requestPasswordReset.mutationOptions());
  if (!mail) {
    return (
      <Panel
        title="Reset your password"
        description="This platform sends no mail. Its operator can give you a link that sets a new password, with this command."
        footer={backToSignIn}
      >
        <CodeBlock text="airfield admin user password-link EMAIL" label="the command" />
      </Panel>
    );
  }
  if (request.isSuccess) {
    const description = `If ${request.variables.email} signs in with a password, a link to choose a new one is on its way.`;
    return <Panel title="Check your mail" description={description} footer={backToSignIn} />;
  }
  return (
    <Panel title="Reset your password" description="You get a link by mail to choose a new one." footer={backToSignIn}>
      <EntryForm
        submitLabel="Send the link"
        mutation={request}
        onSubmit={(value) => request.mutate({ email: value("email") })}
      >
        <EmailField error={request.error} />
      </EntryForm>
    </Panel>
  );
}

function SetPasswordForm({ email, token, ends }: { email: string; token: string; ends: DerivedAccess[] }): ReactNode {
  const [takeOver, setTakeOver] = useState<string[]>([]);
  const client = useTRPCClient();
  const mutation = useMutation({
    async mutationFn(password: string) {
      await client.account.setPassword.mutate({ token, password, takeOver });
      await signIn(email, password);
      location.replace("/");
    },
  });
  return (
    <Panel title="Choose a password" description="You will sign in with this address." footer={backToSignIn}>
      <EntryForm
        submitLabel="Set password"
        mutation={mutation}
        onSubmit={(value) => mutation.mutate(value("password"))}
      >
        <EmailField error={mutation.error} fixed={email} />
        <NewPasswordField error={mutation.error} />
        {ends.length > 0 && (
          <LossList
            title="This also ends what the account made"
            hint="It is the first proof of your address, so someone else may have held the account. Tick what you made yourself to keep it."
            items={ends}
            takeOver={takeOver}
            onChange={setTakeOver}
          />
        )}
      </EntryForm>
    </Panel>
  );
}

export function SetPassword(): ReactNode {
  const client = useTRPCClient();
  const waysOut = (
    <>
      <PanelLink href="/forgot-password">Get a new link</PanelLink>
      {backToSignIn}
    </>
  );
  return (
    <OneTimeLink preview={(token) => client.account.previewPasswordLink.mutate({ token })} waysOut={waysOut}>
      {(link, token) => <SetPasswordForm key={token} token={token} {...link} />}
    </OneTimeLink>
  );
}
