"use client";

import type { InvitationPreview } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC, useTRPCClient } from "@/api/trpc.ts";
import { Notice } from "@/components/notice.tsx";
import { clustersPath } from "@/features/shell/navigation.ts";
import { signOut } from "./auth-requests.ts";
import { EntryForm } from "./entry-form.tsx";
import { OneTimeLink } from "./one-time-link.tsx";
import { Panel, PanelLink, quietLink } from "./panel.tsx";
import { ProviderChoice } from "./provider.tsx";
import { SignInForm } from "./sign-in.tsx";
import { SignUpForm } from "./sign-up.tsx";
import type { Visitor } from "./visitor.ts";

function OpenInvitation({
  options,
  signedInAs,
  invitation,
  token,
}: Visitor & { invitation: InvitationPreview; token: string }): ReactNode {
  const { org, email, role, invitedBy } = invitation;
  const [hasAccount, setHasAccount] = useState(false);
  const accept = useMutation(
    useTRPC().invitations.accept.mutationOptions({ onSuccess: () => location.replace(clustersPath(org)) }),
  );
  const leave = useMutation({ mutationFn: signOut, onSuccess: () => location.reload() });
  const heading = { title: `Join ${org}`, description: `${invitedBy} invites you, with the ${role} role.` };

  if (signedInAs === email) {
    return (
      <Panel {...heading} footer={`Signed in as ${email}`}>
        <EntryForm submitLabel="Accept invitation" mutation={accept} onSubmit={() => accept.mutate({ token })} />
      </Panel>
    );
  }
  if (signedInAs !== null) {
    return (
      <Panel {...heading} footer={<PanelLink href="/">Stay signed in</PanelLink>}>
        <Notice tone="warning" title={`This invitation is for ${email}`}>
          You are signed in as {signedInAs}.
        </Notice>
        <EntryForm submitLabel="Sign out and continue" mutation={leave} onSubmit={() => leave.mutate()} />
      </Panel>
    );
  }
  const footer = (
    <button type="button" className={quietLink} onClick={() => setHasAccount(!hasAccount)}>
      {hasAccount ? "I have no account yet" : "I have an account already"}
    </button>
  );
  return (
    <Panel {...heading} footer={footer}>
      <ProviderChoice name={options.singleSignOn} next="/invitation" onError="/invitation" />
      {hasAccount ? (
        <SignInForm email={email} onSignedIn={() => location.reload()} />
      ) : (
        <SignUpForm invitation={{ token, email }} next={clustersPath(org)} />
      )}
    </Panel>
  );
}

export function Invitation(visitor: Visitor): ReactNode {
  const client = useTRPCClient();
  return (
    <OneTimeLink
      preview={(token) => client.invitations.preview.mutate({ token })}
      waysOut={<PanelLink href="/">Go to Airfield</PanelLink>}
    >
      {(invitation, token) => <OpenInvitation key={token} {...visitor} invitation={invitation} token={token} />}
    </OneTimeLink>
  );
}
