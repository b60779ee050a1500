import type { Connection } from "../client.ts";
import { ApiKeyRepository } from "./api-keys.ts";
import { DerivedAccessRepository } from "./derived-access.ts";
import { InvitationRepository } from "./invitations.ts";
import { MemberRepository } from "./members.ts";
import { OrganizationRepository } from "./organizations.ts";
import { PasswordLinkRepository } from "./password-links.ts";
import { RestoredDatabaseRepository } from "./restored.ts";
import { SessionRepository } from "./sessions.ts";
import { UnconfirmedRepository } from "./unconfirmed.ts";
import { UserRepository } from "./users.ts";

export type * from "./api-keys.ts";
export type * from "./derived-access.ts";
export type * from "./invitations.ts";
export type * from "./members.ts";
export type * from "./organizations.ts";
export type * from "./password-links.ts";
export type * from "./sessions.ts";
export type * from "./unconfirmed.ts";
export type * from "./users.ts";

export interface IdentityRepositories {
  organizations: OrganizationRepository;
  members: MemberRepository;
  invitations: InvitationRepository;
  apiKeys: ApiKeyRepository;
  derivedAccess: DerivedAccessRepository;
  unconfirmed: UnconfirmedRepository;
  restoredDatabase: RestoredDatabaseRepository;
  users: UserRepository;
  sessions: SessionRepository;
  passwordLinks: PasswordLinkRepository;
}

export function identityRepositories(connection: Connection): IdentityRepositories {
  return {
    organizations: new OrganizationRepository(connection),
    members: new MemberRepository(connection),
    invitations: new InvitationRepository(connection),
    apiKeys: new ApiKeyRepository(connection),
    derivedAccess: new DerivedAccessRepository(connection),
    unconfirmed: new UnconfirmedRepository(connection),
    restoredDatabase: new RestoredDatabaseRepository(connection),
    users: new UserRepository(connection),
    sessions: new SessionRepository(connection),
    passwordLinks: new PasswordLinkRepository(connection),
  };
}
