"use client";

import { useMutation } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { Button } from "@/components/button.tsx";
import { FormError } from "@/components/field.tsx";
import { Notice } from "@/components/notice.tsx";
import { leaveForProvider } from "./auth-requests.ts";

// Only known codes are put into words: anyone can write a link with any text in it.
const refusals = new Map([
  ["not_invited", "There is no account for that address. Ask an organisation's admin for an invitation."],
  [
    "email_not_verified",
    "The provider does not say that your email address is verified. Verify it there, or ask the operator to trust its domain.",
  ],
  [
    "account_not_linked",
    "An account with that address exists. Sign in with its password, then connect the provider on your account page.",
  ],
  ["email_does_not_match", "The provider knows you by another email address than this account has."],
  ["access_denied", "The provider did not let you in."],
]);

/** Why the provider's answer was refused, if this page was reached that way. */
export function ProviderRefusal(): ReactNode {
  const code = useSearchParams().get("error");
  if (code === null) return null;
  return (
    <Notice tone="danger" title="Single sign-on did not work">
      {refusals.get(code) ?? "Try again. If it fails again, the operator can find the cause in the portal's log."}
    </Notice>
  );
}

export function ProviderChoice({
  name,
  next,
  onError,
}: {
  name: string | null;
  next: string;
  onError: string;
}): ReactNode {
  const leave = useMutation({ mutationFn: () => leaveForProvider("sign-in", next, onError) });
  if (name === null) return null;
  return (
    <>
      <ProviderRefusal />
      <Button busy={leave.isPending} onClick={() => leave.mutate()}>
        Continue with {name}
      </Button>
      <FormError error={leave.error} />
      <p className="flex items-center gap-3 text-muted text-xs before:flex-1 before:border-line before:border-t after:flex-1 after:border-line after:border-t">
        or
      </p>
    </>
  );
}
