import { accountRoutes, meRoutes, tokenRoutes, userAdminRoutes } from "./account.ts";
import { auditRoutes, platformAuditRoutes } from "./audit.ts";
import { apiKeyRoutes, organizationRoutes } from "./organizations.ts";
import { invitationRoutes, memberRoutes } from "./people.ts";
import { unconfirmedAdminRoutes, unconfirmedRoutes } from "./unconfirmed.ts";

export const identityRoutes = {
  me: meRoutes,
  account: accountRoutes,
  tokens: tokenRoutes,
  orgs: organizationRoutes,
  members: memberRoutes,
  invitations: invitationRoutes,
  apiKeys: apiKeyRoutes,
  audit: auditRoutes,
  unconfirmed: unconfirmedRoutes,
};

export const identityAdminRoutes = {
  users: userAdminRoutes,
  audit: platformAuditRoutes,
  unconfirmed: unconfirmedAdminRoutes,
};
