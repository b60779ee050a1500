import type { Client } from "../client.ts";
import { ApiKeyRepository } from "./api-keys.ts";
import { InvitationRepository } from "./invitations.ts";
import { MemberRepository } from "./members.ts";
import { OrganizationRepository } from "./organizations.ts";
import { PasswordLinkRepository } from "./password-links.ts";
import { SessionRepository } from "./sessions.ts";
import { UserRepository } from "./users.ts";

export type * from "./api-keys.ts";
export type * from "./invitations.ts";
export type * from "./members.ts";
export type * from "./organizations.ts";
export type * from "./password-links.ts";
export type * from "./sessions.ts";
export type * from "./users.ts";

export interface IdentityRepositories {
  organizations: OrganizationRepository;
  members: MemberRepository;
  invitations: InvitationRepository;
  apiKeys: ApiKeyRepository;
  users: UserRepository;
  sessions: SessionRepository;
  passwordLinks: PasswordLinkRepository;
}

export function identityRepositories(client: Client): IdentityRepositories {
  return {
    organizations: new OrganizationRepository(client),
    members: new MemberRepository(client),
    invitations: new InvitationRepository(client),
    apiKeys: new ApiKeyRepository(client),
    users: new UserRepository(client),
    sessions: new SessionRepository(client),
    passwordLinks: new PasswordLinkRepository(client),
  };
}
