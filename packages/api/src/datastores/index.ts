import { readOverview, readQueues } from "@airfield/core";
import { platformOverview, queuesView } from "@airfield/domain";
import { procedure, rest } from "../trpc.ts";
import { datastoreRoutes } from "./datastores.ts";
import { adminDeletionRoutes } from "./deletions.ts";
import { orphanRoutes } from "./orphans.ts";
import { noInput } from "./schemas.ts";

export { deletionRoutes } from "./delete-cluster.ts";

export const datastoreAdminRoutes = {
  datastores: datastoreRoutes,
  deletions: adminDeletionRoutes,
  orphans: orphanRoutes,
  overview: procedure
    .meta(rest("GET", "/admin/overview", "Admin", "Count clusters, deletions and orphans"))
    .input(noInput)
    .output(platformOverview)
    .query(({ ctx }) => readOverview(ctx)),
  queues: procedure
    .meta(rest("GET", "/admin/queues", "Admin", "List the queues and the workers"))
    .input(noInput)
    .output(queuesView)
    .query(({ ctx }) => readQueues(ctx)),
};
