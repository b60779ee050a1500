export const deletionRoutes = {};
export const datastoreAdminRoutes = {};
