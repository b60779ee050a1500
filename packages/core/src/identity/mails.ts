import type { Mail } from "@airfield/auth";
import type { InvitationRecord } from "@airfield/db";

// Plain text, and without the names that people choose for themselves, so that nobody can write the message.

export function invitationMail(
  { email, role, createdByName, expiresAt }: InvitationRecord,
  org: string,
  url: string,
): Mail {
  return {
    to: email,
    subject: `Join ${org} on Airfield`,
    text: `${createdByName} invites you to the organisation ${org} on Airfield, with the ${role} role.

${url}

The link works once, until ${expiresAt.toUTCString()}. If you did not expect this, ignore it.
`,
  };
}

const firstProofWarning = `
This is the first link to prove your address. Someone else may have held the account until now, so using it also ends
the tokens, kubeconfigs, API keys, hooks and invitations that the account made. The page lists them, and lets you keep
those that you know.
`;

export function passwordMail(
  to: string,
  { url, expiresAt }: { url: string; expiresAt: Date },
  endsAccess: boolean,
): Mail {
  return {
    to,
    subject: "Choose your Airfield password",
    text: `Open this link to choose a password for ${to} on Airfield.

${url}
${endsAccess ? firstProofWarning : ""}
The link works once, until ${expiresAt.toUTCString()}. If you did not ask for it, ignore it: nothing has changed.
`,
  };
}
