"use client";

import type { SignInOptions } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { fieldError } from "@/api/errors.ts";
import { signInPath } from "@/api/sign-in-path.ts";
import { Input } from "@/components/controls.tsx";
import { Field } from "@/components/field.tsx";
import { signIn } from "./auth-requests.ts";
import { EmailField, EntryForm } from "./entry-form.tsx";
import { Panel, PanelLink } from "./panel.tsx";
import { ProviderChoice } from "./provider.tsx";

export function SignInForm({ email, onSignedIn }: { email?: string; onSignedIn: () => void }): ReactNode {
  const mutation = useMutation({
    mutationFn: (value: (name: string) => string) => signIn(value("email"), value("password")),
    onSuccess: onSignedIn,
  });
  return (
    <EntryForm submitLabel="Sign in" mutation={mutation} onSubmit={mutation.mutate}>
      <EmailField error={mutation.error} fixed={email} />
      <Field label="Password" error={fieldError(mutation.error, "password")}>
        <Input name="password" type="password" autoComplete="current-password" required />
      </Field>
    </EntryForm>
  );
}

export function SignIn({ options, next }: { options: SignInOptions; next: string }): ReactNode {
  const footer = (
    <>
      <PanelLink href="/forgot-password">Forgot your password?</PanelLink>
      {options.signUp && <PanelLink href="/sign-up">Create an account</PanelLink>}
    </>
  );
  return (
    <Panel title="Sign in" footer={footer}>
      <ProviderChoice name={options.singleSignOn} next={next} onError={signInPath(next)} />
      <SignInForm onSignedIn={() => location.replace(next)} />
    </Panel>
  );
}
