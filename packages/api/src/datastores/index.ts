export { deletionRoutes } from "./delete-cluster.ts";
export const datastoreAdminRoutes = {};
