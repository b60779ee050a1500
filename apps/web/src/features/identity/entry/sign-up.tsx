"use client";

import type { SignInOptions } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { fieldError } from "@/api/errors.ts";
import { useTRPCClient } from "@/api/trpc.ts";
import { Input } from "@/components/controls.tsx";
import { Field } from "@/components/field.tsx";
import { Notice } from "@/components/notice.tsx";
import { signIn } from "./auth-requests.ts";
import { EmailField, EntryForm, NewPasswordField } from "./entry-form.tsx";
import { backToSignIn, Panel } from "./panel.tsx";
import { ProviderChoice } from "./provider.tsx";

interface SignUpFormProps {
  /** The password is then chosen through a mailed link. */
  byMail?: boolean;
  invitation?: { token: string; email: string };
  next: string;
}

export function SignUpForm({ byMail, invitation, next }: SignUpFormProps): ReactNode {
  const client = useTRPCClient();
  const mutation = useMutation({
    async mutationFn(value: (name: string) => string) {
      const [email, password] = [value("email"), byMail ? undefined : value("password")];
      await client.account.signUp.mutate({ email, password, name: value("name"), invitation: invitation?.token });
      if (password === undefined) return email;
      await signIn(email, password);
      location.replace(next);
      return email;
    },
  });
  if (byMail && mutation.isSuccess) {
    return (
      <Notice tone="success" title="Check your mail">
        A link to choose your password is on its way to {mutation.data}.
      </Notice>
    );
  }
  return (
    <EntryForm
      submitLabel={invitation ? "Create account and join" : "Create account"}
      mutation={mutation}
      onSubmit={mutation.mutate}
    >
      <EmailField error={mutation.error} fixed={invitation?.email} />
      <Field label="Your name" error={fieldError(mutation.error, "name")}>
        <Input name="name" autoComplete="name" autoCapitalize="words" required />
      </Field>
      {!byMail && <NewPasswordField error={mutation.error} />}
    </EntryForm>
  );
}

export function SignUp({ options }: { options: SignInOptions }): ReactNode {
  if (!options.signUp) {
    return (
      <Panel
        title="Sign-up is closed"
        description="Ask an organisation's admin for an invitation."
        footer={backToSignIn}
      />
    );
  }
  return (
    <Panel title="Create an account" footer={backToSignIn}>
      <ProviderChoice name={options.singleSignOn} next="/" onError="/sign-up" />
      <SignUpForm byMail={options.mail} next="/" />
    </Panel>
  );
}
