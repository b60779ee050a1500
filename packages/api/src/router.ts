import type { inferRouterInputs, inferRouterOutputs } from "@trpc/server";
import { clusterAdminRoutes } from "./clusters/admin.ts";
import { clusterRoutes } from "./clusters/clusters.ts";
import { credentialRoutes } from "./clusters/credentials.ts";
import { eventRoutes, liveRoutes } from "./clusters/live.ts";
import { platformRoutes } from "./clusters/platform.ts";
import { datastoreAdminRoutes, deletionRoutes } from "./datastores/index.ts";
import { identityAdminRoutes, identityRoutes } from "./identity/index.ts";
import { createCallerFactory, router } from "./trpc.ts";

export const appRouter = router({
  ...identityRoutes,
  clusters: { ...clusterRoutes, ...credentialRoutes, ...deletionRoutes },
  events: eventRoutes,
  live: liveRoutes,
  platform: platformRoutes,
  admin: { ...clusterAdminRoutes, ...datastoreAdminRoutes, ...identityAdminRoutes },
});

export type AppRouter = typeof appRouter;
export type ApiInputs = inferRouterInputs<AppRouter>;
export type ApiOutputs = inferRouterOutputs<AppRouter>;

export const createCaller = createCallerFactory(appRouter);
