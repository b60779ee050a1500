import { hookRoutes, platformEventRoutes, platformHookRoutes } from "./hooks.ts";
import { organizationAdminRoutes } from "./organizations.ts";
import { planRoutes } from "./plans.ts";
import { accountRoutes, usageAdminRoutes, usageRoutes } from "./usage.ts";

export const billingRoutes = { billing: accountRoutes, usage: usageRoutes, hooks: hookRoutes };

export const billingAdminRoutes = {
  plans: planRoutes,
  orgs: organizationAdminRoutes,
  usage: usageAdminRoutes,
  hooks: platformHookRoutes,
  events: platformEventRoutes,
};
